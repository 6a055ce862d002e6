#pragma once

#include "base/memory_need.hpp"
#include "cluster/views/rules.hpp"
#include "ensc/ensc.hpp"
#include "parallel/job.hpp"

// Each command's stages, in order. ensc/ensc.hpp describes them.
namespace ensc {

Clustering cluster_points(Job& job, const PointSource& source, ClusterOptions options,
                          std::optional<Coefficients> solved = {}, const Rules& rules = {});
Coefficients solve_points(Job& job, const PointSource& source, SolveOptions options);
Prediction predict_points(Job& job, const PointSource& source, const FittedModel& model);
Coefficients regress_targets(Job& job, const PointSource& atom_source, const PointSource& given_targets,
                             RegressOptions options);
Evaluation evaluate_result(Job& job, const PointSource& source, const Truth& truth, const StoredResult& result,
                           bool theory);
/// Without `clustering`, it foresees only the solve.
Estimate estimate_job(Job& job, const PointSource& source, const ClusterOptions& options, bool clustering);

/// Ends a job: fills in what its result records of the job and its input.
inline void record_job(Job& job, const char* command, Attributes settings, const PointSource& source,
                       JobRecord& record) {
  record.command = command;
  record.settings = std::move(settings);
  record.point_names = job.comm.is_root() ? source.point_names : std::vector<std::string>();
  record.grid_columns = source.grid_columns;
  record.feature_shape = source.feature_shape;
  record.phases = job.clock.report();
}

/// A label and a few figures for each point, on every rank.
inline MemoryNeed labels_need(Index points) { return {0, 200 * real(points)}; }

}  // namespace ensc
