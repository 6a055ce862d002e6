#include "pipeline/predict.hpp"

#include <fmt/ranges.h>

#include <map>

#include "core/matched_features.hpp"
#include "core/sampling.hpp"
#include "data/survey.hpp"
#include "job/open_points.hpp"
#include "job/prepared_atoms.hpp"
#include "subspaces/nearest.hpp"
#include "subspaces/subspaces.hpp"

namespace ensc {
namespace {

constexpr std::size_t kVoters = 5;
/// A point is an exemplar's copy if their cosine is this near to 1. It covers the rounding to float32.
constexpr double kCopyGap = 1e-13;
/// The share of a model's features that new points may lack.
constexpr double kMostAbsent = 0.1;
/// New points are compared with this percentile of a sample of the model's own distances.
constexpr Index kUsualPercent = 95;
constexpr Index kReachProbes = 100;
constexpr double kDistanceRounding = 1e-3;  // exemplars are float32
/// Chance leaves about a twentieth of like points past those distances.
constexpr double kMostUnlike = 0.25;

/// The clustering's own settings, if they give every point a sparse row whose largest entry finds a copy.
Model voting_model(const Model& fitted) {
  Model model;
  if (fitted.method == Method::elastic_net && fitted.lambda > 0) model.lambda = fitted.lambda;
  model.alpha = fitted.alpha;
  return with_default_alpha(model);
}

struct Vote {
  Id label = -1;
  double confidence = 0;  ///< the winner's share of the votes, each counted by its voter's confidence
};

/// A copy of an exemplar has its label and confidence. An empty row has no label.
Vote vote(const Solution& solution, const FittedModel& model) {
  std::vector<Id> order = first_ids(std::ssize(solution.atoms));
  // Rounded, so that the last bits decide no tie.
  const auto weight = [&](Id i) { return std::abs(static_cast<float>(solution.values[i])); };
  std::ranges::stable_sort(order, std::greater(), weight);
  order.resize(std::min(order.size(), solution.facts.nearest >= 1 - kCopyGap ? 1 : kVoters));
  std::map<Id, double> votes{{-1, 0}};
  for (const Id i : order) votes[model.exemplar_labels[solution.atoms[i]]] += weight(i);
  Vote result{std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; })->first};
  double total = std::numeric_limits<double>::min();
  for (const Id i : order) {
    const Id atom = solution.atoms[i];
    total += weight(i);
    if (model.exemplar_labels[atom] == result.label)
      result.confidence += static_cast<double>(weight(i)) * model.exemplar_confidence[atom];
  }
  result.confidence /= total;
  return result;
}

/// The distances that nearly all of a model's own points keep within.
struct Reach {
  double nearest = HUGE_VAL;   ///< to another exemplar
  double subspace = HUGE_VAL;  ///< to the nearest subspace
};

Reach reach_of(const Communicator& comm, const Atoms& exemplars, std::span<const Id> ids,
               const Subspaces& subspaces) {
  if (ids.size() < 2) return {};
  const auto bound = [&](Vector distances) {
    std::ranges::sort(std::span(distances.data(), distances.size()));
    return comm.max(distances[distances.size() * kUsualPercent / 100]) + kDistanceRounding;
  };
  const std::vector<Id> probes = spread_sample(ids, kReachProbes);
  return {bound(nearest_distances(comm, exemplars, ids, probes, 1)),
          bound(distances_to(subspaces, exemplars, probes).rowwise().minCoeff())};
}

/// A vote as a row, whose one atom is the label.
Solution as_row(const Solution::Facts& facts, Vote vote) { return {facts, {vote.label}, {vote.confidence}}; }
Vote of_row(const Solution& row) { return {row.atoms[0], row.values[0]}; }

/// Counts the points that lie past both distances, and lowers their confidence.
void mark_unlike(const Communicator& comm, std::span<const Solution> votes, Reach reach, Prediction& prediction) {
  for (std::size_t i = 0; i < votes.size(); ++i) {
    const double subspace = std::fmin(prediction.distance[i], prediction.next_distance[i]);
    const Vote vote = of_row(votes[i]);
    const double excess =
        vote.label < 0 ? 0
                       : std::min(distance_at(votes[i].facts.nearest) / reach.nearest, subspace / reach.subspace);
    prediction.confidence.push_back(std::min(vote.confidence, 1.0) / std::max(excess * excess, 1.0));
    prediction.unlike_points += excess > 1 ? 1 : 0;
  }
  prediction.unlike_points = comm.total(prediction.unlike_points);
  if (!looks_unlike(prediction)) return;
  comm.warn(Note::Topic::unlike_points,
            fmt::format("{} of the {} new points look unlike the model's: they are further from its points and its "
                        "subspaces than nearly all of its own, so their labels may mean little",
                        prediction.unlike_points, prediction.labels.size()));
}

void vote_on_labels(Job& job, const Atoms& targets, const FittedModel& fitted, Prediction& prediction) {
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
  // Only the winning label leaves a thread, so memory does not grow with the supports.
  const BatchSolver voter = [&](const Feed& feed) {
    const auto give = [&](const Solution& solution) { feed.give(as_row(solution.facts, vote(solution, fitted))); };
    solver({feed.take, give, feed.in_flight, feed.halt});
  };
  const std::vector<Solution> votes =
      prepared.solve(voter, {first_ids(targets.count), exemplars.atoms.count, "predict"});
  std::vector<Id> labels(votes.size());
  std::ranges::transform(votes, labels.begin(), [](const Solution& row) { return of_row(row).label; });
  prediction.labels = comm.gather(labels);
  job.clock.enter("subspaces");
  measure_assignment(comm, fitted.subspaces, targets, prediction);
  mark_unlike(comm, votes, reach_of(comm, exemplars.atoms, slots.ids, fitted.subspaces), prediction);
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

bool looks_unlike(const Assignment& prediction) {
  return static_cast<double>(prediction.unlike_points) >
         kMostUnlike * static_cast<double>(prediction.labels.size()) + 1;
}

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
  if (model.exemplars) {
    vote_on_labels(job, points.atoms, model, prediction);
    return prediction;
  }
  job.clock.enter("subspaces");
  comm.warn(
      Note::Topic::old_model,
      "the model has format 1, which holds no points to vote, so each point takes the nearest subspace; cluster "
      "again for better predictions");
  const Subspaces subspaces = comparable_subspaces(model.subspaces, model.points, model.share_nearest);
  prediction.labels = nearest_subspaces(comm, subspaces, points.atoms);
  measure_assignment(comm, subspaces, points.atoms, prediction);
  for (std::size_t i = 0; i < prediction.distance.size(); ++i) {
    const double ratio = prediction.distance[i] / std::fmin(prediction.next_distance[i], 1);
    prediction.confidence.push_back(std::fmax(1 - ratio * ratio, 0));
  }
  return prediction;
}

}  // namespace ensc
