#include "results/format1.hpp"

#include <sstream>

#include "base/sampling.hpp"
#include "cluster/subspaces/spectrum.hpp"
#include "cluster/subspaces/subspaces.hpp"
#include "options/settings.hpp"
#include "parallel/partition.hpp"

namespace ensc::format1 {
namespace {

/// The settings read like "lambda 0.9, alpha auto, affine false, k 7, max-clusters 64".
template <class Options>
std::string key_of_settings(const std::string& settings) {
  // Items that are no option's name and value. An empty one stands for a default.
  const std::map<std::string, std::string> spelt{
      {"omp", std::is_same_v<Options, RegressOptions> ? "p 0" : "method omp"},
      {"min-norm", "penalty min-norm"},
      {"lp", ""},
      {"reused solve", ""},
      {"k 0", ""},
      {"eigenvectors 0", ""},
      {"max-clusters 64", ""}};
  Options options;
  const OptionTable table = table_of(options);
  std::istringstream items(settings);
  for (std::string item; std::getline(items >> std::ws, item, ',');) {
    if (spelt.contains(item) && (item = spelt.at(item)).empty()) continue;
    std::string name = item.substr(0, item.rfind(' '));
    std::ranges::replace_if(
        name, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
    option_named(table, name == "k" ? "clusters" : name).set(item.substr(item.rfind(' ') + 1));
    if (name == "p") option_named(table, "penalty").set("lp");
  }
  return key_of(options);
}

}  // namespace

Subspaces comparable_subspaces(const ResultStore& result, const Subspaces& subspaces) {
  constexpr double rounding = 1e-6;  // the error of a distance near zero
  constexpr double nearly_all = 0.99;
  const auto own = result.list<double>("points/distance");
  const auto other = result.list<double>("points/next_distance");
  if (other.size() != own.size()) result.malformed("its distances differ in number");
  Index points = 0;
  double told_apart = 0;
  for (std::size_t i = 0; i < own.size(); ++i) {
    points += std::isnan(own[i]) ? 0 : 1;
    told_apart += own[i] + rounding < other[i] || (!std::isnan(own[i]) && std::isnan(other[i])) ? 1 : 0;
  }
  if (told_apart >= nearly_all * static_cast<double>(points)) return subspaces;
  const auto most =
      static_cast<Id>(shared_dimension(span_of(subspaces.bases), points / std::ssize(subspaces.dimensions)));
  Subspaces cut;
  std::vector<Id> kept;
  Id first = 0;
  for (const Id dimension : subspaces.dimensions) {
    for (Id i = 0; i < std::min(dimension, most); ++i) kept.push_back(first + i);
    cut.dimensions.push_back(std::min(dimension, most));
    first += dimension;
  }
  cut.bases = subspaces.bases(kept, Eigen::indexing::all);
  return cut;
}

void predict(const Communicator& comm, const Subspaces& subspaces, const Atoms& targets, Assignment& assignment) {
  comm.warn(
      Note::Topic::old_model,
      "the model has format 1, which holds no points to vote, so each point takes the nearest subspace; cluster "
      "again for better predictions");
  // The largest subspace would win by its size, so each counts as widened at random to that dimension. Widening
  // takes away, on average, the same share of the squared distance with each dimension that is left.
  Eigen::RowVectorXd weights(subspaces.dimensions.size());
  for (Index c = 0; c < weights.size(); ++c)
    weights[c] = 1 / std::sqrt(std::max<Index>(targets.dimension - subspaces.dimensions[c], 1));
  std::vector<Id> nearest(Partition(comm, targets.count).mine().size(), -1);
  for_each_distances(comm, subspaces, targets, first_ids(targets.count), [&](Index i, auto distances) {
    if (distances.minCoeff() < 1) distances.cwiseProduct(weights).minCoeff(&nearest[i]);  // else it is near none
  });
  assignment.labels = comm.gather(nearest);
  measure_assignment(comm, subspaces, targets, assignment);
  for (std::size_t i = 0; i < assignment.distance.size(); ++i) {
    const double ratio = assignment.distance[i] / std::fmin(assignment.next_distance[i], 1);
    assignment.confidence.push_back(std::fmax(1 - ratio * ratio, 0));
  }
}

std::optional<std::string> journal_key_in(const std::string& manifest) {
  std::istringstream lines(manifest);
  std::string format;
  std::string data;
  std::string settings;
  std::getline(std::getline(std::getline(lines, format), data), settings);
  if (format != "ensc checkpoint format 1" || !lines.good()) return std::nullopt;
  constexpr std::string_view regress = "regress ";
  try {
    if (settings.starts_with(regress))
      return data + "\nregress" + key_of_settings<RegressOptions>(settings.substr(regress.size()));
    if (settings.find(", k ") == std::string::npos)
      return data + "\nsolve" + key_of_settings<SolveOptions>(settings);
    return data + (settings.ends_with("reused solve") ? "\nrecluster" : "\ncluster") +
           key_of_settings<ClusterOptions>(settings);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace ensc::format1
