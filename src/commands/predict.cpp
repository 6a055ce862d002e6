#include <fmt/ranges.h>

#include <map>

#include "base/sampling.hpp"
#include "cluster/subspaces/nearest.hpp"
#include "cluster/subspaces/subspaces.hpp"
#include "cluster/views/views.hpp"
#include "commands/commands.hpp"
#include "commands/open_points.hpp"
#include "points/prepare/preprocess.hpp"
#include "points/source/in_memory.hpp"
#include "points/source/matched_features.hpp"
#include "points/source/survey.hpp"
#include "results/format1.hpp"
#include "solve/solver.hpp"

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
  if (fitted.method == Method::elastic_net && fitted.l1_ratio() > 0) model.lambda = fitted.l1_ratio();
  model.alpha = fitted.alpha;
  return with_default_alpha(model);
}

struct Vote {
  Id label = -1;
  double confidence = 0;  ///< the winner's share of the votes, each counted by its voter's confidence
  double nearest = 0;     ///< the cosine to the nearest exemplar
};

/// A row's largest coefficients, as shares of their sum. A copy of an exemplar keeps only that one.
Solution ballot_of(const Solution& solution) {
  std::vector<Id> order = first_ids(std::ssize(solution.atoms));
  // Rounded, so that the last bits decide no tie.
  const auto weight = [&](Id i) { return std::abs(static_cast<float>(solution.values[i])); };
  std::ranges::stable_sort(order, std::greater(), weight);
  order.resize(std::min(order.size(), solution.facts.nearest >= 1 - kCopyGap ? 1 : kVoters));
  double total = std::numeric_limits<double>::min();
  for (const Id i : order) total += weight(i);
  Solution ballot{solution.facts, {}, {}};
  for (const Id i : order) {
    ballot.atoms.push_back(solution.atoms[i]);
    ballot.values.push_back(weight(i) / total);
  }
  return ballot;
}

/// Those of this rank's targets.
std::vector<Solution> ballots_of(Job& job, const Slots& exemplars, const Atoms& targets, const Model& model) {
  Solver prepared(job, exemplars.atoms(), exemplars.ids(), targets);
  const BatchSolver solver = prepared.solver(model);
  // Only the ballot leaves a thread, so memory does not grow with the supports.
  const BatchSolver voter = [&](const Feed& feed) {
    solver(
        {feed.take, [&](const Solution& solution) { feed.give(ballot_of(solution)); }, feed.in_flight, feed.halt});
  };
  return prepared.solve(voter, {first_ids(targets.count), exemplars.count(), "predict"});
}

std::vector<Solution> ballots_in_view(Job& job, const Points& targets, const VotingView& view) {
  const Index width = view.exemplars.cols();
  const MemoryNeed need{real(targets.atoms.count * (width + 4) * Index{sizeof(float)}), 0};
  Points exemplars = hold_points(job.comm, *source_of(view.exemplars, "the model's view"),
                                 {false, in_any_form(need), "use nodes with more memory"});
  set_scales(job.comm, exemplars, true);
  Model model;
  model.alpha = view.alpha;
  model.lambda = view.lambda;
  return ballots_of(job, Slots(job.comm, exemplars.atoms),
                    view_of(job.comm, view.map, targets, first_ids(targets.atoms.count)).points.atoms, model);
}

/// A point that the exemplars themselves do not express has no label, and a copy of one has its label and
/// confidence. Otherwise the ballot `in_view`, if any, has its share.
Vote vote(const Solution& own, const Solution* in_view, const FittedModel& model) {
  const double share =
      in_view == nullptr || own.atoms.empty() || own.facts.nearest >= 1 - kCopyGap ? 0 : model.view.share;
  std::map<Id, std::pair<double, double>> votes{{-1, {0, 0}}};  // the weight, and the same counted by confidence
  for (const auto& [ballot, weight] : {std::pair{&own, 1 - share}, {in_view, share}}) {
    for (std::size_t i = 0; weight > 0 && i < ballot->atoms.size(); ++i) {
      auto& [sum, confident] = votes[model.exemplar_labels[ballot->atoms[i]]];
      sum += weight * ballot->values[i];
      confident += weight * ballot->values[i] * model.exemplar_confidence[ballot->atoms[i]];
    }
  }
  const auto winner = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second.first; });
  return {winner->first, winner->second.second, own.facts.nearest};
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

/// Counts the points that lie past both distances, and lowers their confidence.
void mark_unlike(const Communicator& comm, std::span<const Vote> votes, Reach reach, Prediction& prediction) {
  for (std::size_t i = 0; i < votes.size(); ++i) {
    const double subspace = std::fmin(prediction.distance[i], prediction.next_distance[i]);
    const Vote& vote = votes[i];
    const double excess =
        vote.label < 0 ? 0 : std::min(distance_at(vote.nearest) / reach.nearest, subspace / reach.subspace);
    prediction.confidence.push_back(std::min(vote.confidence, 1.0) / std::max(excess * excess, 1.0));
    prediction.unlike_points += excess > 1 ? 1 : 0;
  }
  prediction.unlike_points = comm.total(prediction.unlike_points);
  prediction.looks_unlike = real(prediction.unlike_points) > kMostUnlike * real(std::ssize(prediction.labels)) + 1;
  if (!prediction.looks_unlike) return;
  comm.warn(Note::Topic::unlike_points,
            fmt::format("{} of the {} new points look unlike the model's: they are further from its points and its "
                        "subspaces than nearly all of its own, so their labels may mean little",
                        prediction.unlike_points, prediction.labels.size()));
}

void vote_on_labels(Job& job, const Points& targets, const FittedModel& fitted, Prediction& prediction) {
  const Communicator& comm = job.comm;
  const Model model = voting_model(fitted.model);
  const PointSource& source = *fitted.exemplars;
  const LaterNeed need = [&](bool sparse) {
    return Solver::need(comm, model, source.points(), source.features(), 0, sparse);
  };
  Points exemplars = hold_points(comm, source, {false, need, "use nodes with more memory"});
  set_scales(comm, exemplars, true);

  const auto in_prepare = job.clock.time("prepare");
  const Slots slots(comm, exemplars.atoms);
  const std::vector<Solution> own = ballots_of(job, slots, targets.atoms, model);
  const auto in_view = fitted.view.share > 0 ? ballots_in_view(job, targets, fitted.view) : std::vector<Solution>();
  std::vector<Vote> votes;
  std::vector<Id> labels;
  for (std::size_t i = 0; i < own.size(); ++i)
    labels.push_back(votes.emplace_back(vote(own[i], in_view.empty() ? nullptr : &in_view[i], fitted)).label);
  prediction.labels = comm.gather(labels);
  const auto in_subspaces = job.clock.time("subspaces");
  measure_assignment(comm, fitted.subspaces, targets.atoms, prediction);
  mark_unlike(comm, votes, reach_of(comm, exemplars.atoms, slots.ids(), fitted.subspaces), prediction);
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

Prediction predict_points(Job& job, const PointSource& source, const FittedModel& model) {
  const Communicator& comm = job.comm;
  const auto in_load = job.clock.time("load");
  std::optional<MatchedFeatures> matched;
  if (const auto& names = model.preprocessing.feature_names; MatchedFeatures::is_needed(source, names))
    check_match(comm, matched.emplace(source, names));
  const Points points = load_points(comm, matched ? *matched : source, model.preprocessing,
                                    in_any_form(labels_need(source.points())));
  Prediction prediction;
  prediction.input_identity = matched ? identity_of(comm, source) : points.identity;
  prediction.missing_points = std::ssize(points.missing);
  prediction.clusters = static_cast<int>(model.subspaces.dimensions.size());
  job.journal = nullptr;  // a prediction takes linear time, and its votes are not saved
  model.exemplars ? vote_on_labels(job, points, model, prediction)
                  : format1::predict(comm, model.subspaces, points.atoms, prediction);
  record_job(job, "predict", {}, source, prediction);
  return prediction;
}

}  // namespace ensc
