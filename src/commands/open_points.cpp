#include "commands/open_points.hpp"

#include "options/settings.hpp"
#include "points/held/copies.hpp"
#include "points/prepare/dominance.hpp"
#include "points/prepare/preprocess.hpp"
#include "points/source/survey.hpp"
#include "solve/solver.hpp"

namespace ensc {

Points load_solved_points(const Communicator& comm, const PointSource& source, const Coefficients& solved,
                          const LaterNeed& later_need) {
  if (solved.targets != source.points() || solved.preprocessing.features != source.features()) {
    refuse(
        "the coefficients come from other data: {} points of {} features, where {} has {} of {}; give their input, "
        "or solve again",
        solved.targets, solved.preprocessing.features, source.name(), source.points(), source.features());
  }
  Points points = load_points(comm, source, solved.preprocessing, later_need);
  if (solved.input_identity != points.identity)
    refuse("the coefficients come from other data: the values of {} differ; give their input, or solve again",
           source.name());
  return points;
}

Points open_points(Job& job, const PointSource& source, const SolveOptions& options, const PointsWanted& wanted) {
  const auto in_load = job.clock.time("load");
  require_supported_shape(source);
  const LaterNeed need = [&](bool sparse) {
    return wanted.later + Solver::need(job.comm, options.model, source.points(), dimension_after(source, options),
                                       source.points(), sparse);
  };
  Points points = wanted.solved != nullptr ? load_solved_points(job.comm, source, *wanted.solved, need)
                                           : load_points(job.comm, source, options, need);
  if (job.journal != nullptr && !wanted.job.empty()) job.journal->open(journal_key(points.identity, wanted.job));
  return points;
}

Slots give_slots(Job& job, const Points& points, const PointSource& source, bool to_cluster, SlotOrder order) {
  const auto in_prepare = job.clock.time("prepare");
  const Communicator& comm = job.comm;
  const Atoms& atoms = points.atoms;
  const Census census = take_census(comm, atoms);
  if (census.distinct == 0) refuse("every point of {} is zero; give a matrix that holds data", source.name());
  comm.note(fmt::format("holding {} x {} as {}{}, once per node: {}", atoms.count, atoms.dimension,
                        atoms.is_sparse() ? "sparse " : "", name_of(atoms.type), census.describe()));
  std::string swamping = describe_swamping_feature(points, source);
  comm.broadcast(swamping);
  if (!swamping.empty()) comm.warn(Note::Topic::swamping_feature, swamping);
  if (to_cluster && !swamping.empty() && census.copies > census.distinct)
    refuse("most points cannot be told apart, because {}", swamping);
  comm.together([&] {
    if (!comm.is_root() || !swamping.empty()) return;
    if (const std::string advice = suggest_transform(points, source); !advice.empty())
      comm.note(advice, Note::Topic::raw_values);
  });
  return {comm, atoms, census.same_as, order};
}

Coefficients self_expression_of(Job& job, const Points& points, const Slots& slots, std::vector<Solution> solutions,
                                const Model& model, Search search) {
  const auto in_collect = job.clock.time("collect");
  Coefficients result =
      collect_coefficients(job.comm, std::move(solutions), slots.ids(), slots.count(), slots.count(), search);
  for (Index i = 0; i < result.rows.rows(); ++i)
    result.same_as.push_back(slots.same_as(static_cast<Id>(result.first + i)));
  result.model = model;
  result.model.lambda = model.l1_ratio();
  result.missing_points = std::ssize(points.missing);
  result.input_identity = points.identity;
  result.preprocessing = points.preprocessing;
  return result;
}

}  // namespace ensc
