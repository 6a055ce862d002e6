#include "job/open_points.hpp"

#include "data/survey.hpp"

namespace ensc {

Points load_solved_points(const Communicator& comm, const PointSource& source, const Coefficients& solved,
                          MemoryNeed other_need) {
  if (solved.targets != source.points() || solved.preprocessing.features != source.features()) {
    refuse(
        "the coefficients come from other data: {} points of {} features, where {} has {} of {}; give their input, "
        "or solve again",
        solved.targets, solved.preprocessing.features, source.name(), source.points(), source.features());
  }
  Points points = load_points(comm, source, solved.preprocessing, other_need);
  if (solved.input_identity != points.identity)
    refuse("the coefficients come from other data: the values of {} differ; give their input, or solve again",
           source.name());
  return points;
}

PointSet open_points(Job& job, const PointSource& source, const SolveOptions& options, const PointsWanted& wanted) {
  job.clock.enter("load");
  require_supported_shape(source);
  const MemoryNeed need = wanted.later + budget::solver(job.comm, options.model, source.points(),
                                                        dimension_after(source, options), source.points());
  Points points = wanted.solved != nullptr ? load_solved_points(job.comm, source, *wanted.solved, need)
                                           : load_points(job.comm, source, options, need);
  job.journal.open(fmt::format("data {:016x}\n{}", points.identity, wanted.settings));
  return {job, std::move(points), source};
}

}  // namespace ensc
