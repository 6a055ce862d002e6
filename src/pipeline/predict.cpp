#include "pipeline/predict.hpp"

#include <fmt/ranges.h>

#include <map>

#include "core/matched_features.hpp"
#include "core/sampling.hpp"
#include "data/survey.hpp"
#include "job/open_points.hpp"
#include "job/prepared_atoms.hpp"
#include "subspaces/subspaces.hpp"

namespace ensc {
namespace {

constexpr std::size_t kVoters = 5;
/// A point is an exemplar's copy if their cosine is this near to 1. It covers the rounding to float32.
constexpr double kCopyGap = 1e-13;
/// The share of a model's features that new points may lack.
constexpr double kMostAbsent = 0.1;

/// The clustering's own settings, if they give every point a sparse row whose largest entry finds a copy.
Model voting_model(const Model& fitted) {
  Model model;
  if (fitted.method == Method::elastic_net && fitted.lambda > 0) model.lambda = fitted.lambda;
  model.alpha = fitted.alpha;
  return with_default_alpha(model);
}

/// A copy of an exemplar has its label. -1 for an empty row.
Id vote(const Solution& solution, std::span<const Id> labels) {
  std::vector<Id> order = first_ids(std::ssize(solution.atoms));
  // Rounded, so that the last bits decide no tie.
  const auto weight = [&](Id i) { return std::abs(static_cast<float>(solution.values[i])); };
  std::ranges::stable_sort(order, std::greater(), weight);
  order.resize(std::min(order.size(), solution.facts.nearest >= 1 - kCopyGap ? 1 : kVoters));
  std::map<Id, double> votes{{-1, 0}};
  for (const Id i : order) votes[labels[solution.atoms[i]]] += weight(i);
  return std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; })->first;
}

std::vector<Id> vote_on_labels(Job& job, const Atoms& targets, const FittedModel& fitted) {
  const Communicator& comm = job.comm;
  const Model model = voting_model(fitted.model);
  const PointSource& source = *fitted.exemplars;
  Dictionary exemplars = load_dictionary(
      comm, source,
      {false, budget::solver(comm, model, source.points(), source.features(), 0), "use nodes with more memory"});
  set_scales(comm, exemplars, true);
  job.clock.enter("prepare");
  const Slots slots = assign_slots(comm, exemplars.atoms, nullptr, true);
  PreparedAtoms prepared(job, exemplars.atoms, slots.ids, targets);
  const BatchSolver solver = prepared.solver(model);
  // Only the winning label leaves a thread, as a row's one atom, so memory does not grow with the supports.
  const BatchSolver voter = [&](const Feed& feed) {
    const auto give = [&](const Solution& solution) {
      feed.give({solution.facts, {vote(solution, fitted.exemplar_labels)}, {}});
    };
    solver({feed.take, give, feed.in_flight, feed.halt});
  };
  std::vector<Id> labels;
  for (const Solution& voted : prepared.solve(voter, {first_ids(targets.count), exemplars.atoms.count, "predict"}))
    labels.push_back(voted.atoms[0]);
  return comm.gather(labels);
}

void check_match(const Communicator& comm, const MatchedFeatures& matched) {
  const auto& absent = matched.absent();
  const std::string examples =
      fmt::format("{}", fmt::join(std::span(absent).first(std::min<std::size_t>(absent.size(), 5)), ", "));
  if (static_cast<double>(absent.size()) > kMostAbsent * static_cast<double>(matched.features())) {
    refuse(
        "{} lacks {} of the model's {} features, such as {}; at most a tenth may be missing, so give data with the "
        "same feature names",
        matched.name(), absent.size(), matched.features(), examples);
  }
  comm.note(fmt::format("matched the features by name; {} extra ones are ignored", matched.extra()));
  if (!absent.empty())
    comm.warn(Note::Topic::absent_features,
              fmt::format("{} of the model's {} features are missing and count as zero, such as {}", absent.size(),
                          matched.features(), examples));
}

}  // namespace

Prediction predict_points(Job& job, const PointSource& source, const FittedModel& model,
                          std::span<const std::vector<std::string>> feature_namings) {
  const Communicator& comm = job.comm;
  job.clock.enter("load");
  const std::vector<std::string>& names = model.preprocessing.feature_names;
  std::optional<MatchedFeatures> matched;
  if (!names.empty() && !feature_namings.empty() && feature_namings[0] != names)
    check_match(comm, matched.emplace(source, feature_namings, names));
  const Points points =
      load_points(comm, matched ? *matched : source, model.preprocessing, budget::labels(source.points()));
  Prediction prediction;
  prediction.input_identity = matched ? identity_of(comm, source) : points.identity;
  prediction.missing_points = std::ssize(points.missing);
  if (model.exemplars) prediction.labels = vote_on_labels(job, points.atoms, model);
  job.clock.enter("subspaces");
  if (model.exemplars) {
    measure_assignment(comm, model.subspaces, points.atoms, prediction);
    return prediction;
  }
  comm.warn(
      Note::Topic::old_model,
      "the model has format 1, which holds no points to vote, so each point takes the nearest subspace; cluster "
      "again for better predictions");
  const Subspaces subspaces = comparable_subspaces(model.subspaces, model.points, model.share_nearest);
  prediction.labels = nearest_subspaces(comm, subspaces, points.atoms);
  measure_assignment(comm, subspaces, points.atoms, prediction);
  return prediction;
}

}  // namespace ensc
