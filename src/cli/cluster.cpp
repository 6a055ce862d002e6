#include "pipeline/cluster.hpp"

#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "comm/memory.hpp"
#include "core/model.hpp"
#include "io/result_reader.hpp"
#include "job/describe.hpp"
#include "job/validate.hpp"
#include "pipeline/estimate.hpp"
#include "pipeline/solve.hpp"
#include "points/points.hpp"

namespace ensc::cli {
namespace {

void add_solve(Run& run, Layout& layout, const Input& input, const Coefficients& coefficients) {
  add_header(layout, run.settings.command, coefficients.phases);
  run.add_provenance(layout, input);
  add_coefficients(layout, coefficients);
  add_self_expression(layout, coefficients);
}

void say_estimate(Run& run, const Estimate& estimate) {
  Console answer(run.comm.is_root(), false);
  say_field(
      answer, "memory per node",
      fmt::format("about {}, for {} rank(s) on it", readable_bytes(estimate.bytes_per_node), run.comm.node_size()));
  const std::string walk = estimate.alphas.empty() ? ""
                                                   : fmt::format(", if the automatic choice tries alpha {}",
                                                                 fmt::join(estimate.alphas, ", "));
  say_field(answer, "estimated time",
            fmt::format("{:.1f} s{} on {} thread(s){}", estimate.seconds,
                        estimate.seconds < 100 ? "" : " (" + readable_time(estimate.seconds) + ")",
                        run.comm.total_threads(), walk));
  say_field(answer, "coefficients", fmt::format("about {:.0f} nonzeros per point", estimate.mean_support));
}

std::string origin_of_labels(const Clustering& clustering, const ClusterOptions& options) {
  if (clustering.candidates[clustering.chosen].cutting == Cutting::subspaces) return "a clean union of subspaces";
  if (options.eigenvectors || clustering.candidates.size() == 1) return "the spectral step";
  return fmt::format("the consensus of the best among {} candidates", clustering.candidates.size());
}

/// Reads an earlier solve, and takes over its settings. Refuses any that the user set otherwise.
Coefficients read_solved(Run& run, ClusterOptions& options, InputRequest& request) {
  Coefficients solved;
  run.comm.together([&] {
    const ResultReader result(run.settings.result);
    solved = result.coefficients(run.comm);
    result.complete(request);
    const auto* subsolver = std::ranges::find(kSubsolverNames, result.text("subsolver"));
    if (subsolver != kSubsolverNames.end())
      options.model.solver.subsolver = static_cast<Subsolver>(subsolver - kSubsolverNames.begin());
  });
  const auto adopt = [&](const char* name, auto& option, const auto& stored) {
    if (run.settings.given.contains(name) && option != stored) {
      refuse("--{} contradicts the settings of {}, which `ensc inspect` shows; leave it out, or solve again", name,
             run.settings.result);
    }
    option = stored;
  };
  adopt("lambda", options.model.lambda, solved.model.lambda);
  adopt("alpha", options.model.alpha, solved.model.alpha);
  adopt("gamma", options.model.gamma, solved.model.gamma);
  adopt("method", options.model.method, solved.model.method);
  adopt("nonzeros", options.model.nonzeros, solved.model.nonzeros);
  adopt("search", options.search, solved.search);
  const PrepareOptions& prepared = solved.preprocessing.prepared.options;
  adopt("transform", options.prepare.transform, prepared.transform);
  adopt("top-features", options.prepare.top_features, prepared.top_features);
  adopt("smooth", options.prepare.smooth, prepared.smooth);
  adopt("missing", options.prepare.missing, prepared.missing);
  adopt("affine", options.affine, solved.preprocessing.mean.size() > 0);
  options.reduce =
      static_cast<int>(reduced_width(options.reduce, solved.targets, solved.preprocessing.kept_features()));
  adopt("reduce", options.reduce, static_cast<int>(solved.preprocessing.projection.cols()));
  return solved;
}

}  // namespace

void run_cluster(Run& run) {
  ClusterOptions options = run.settings.options;
  options.may_raise_lambda = !run.settings.given.contains("lambda");
  std::optional<Coefficients> solved;
  InputRequest request = run.settings.input;
  if (!run.settings.result.empty()) solved = read_solved(run, options, request);
  validate(options);
  const Input input = run.open(request);
  Job& job = run.begin();
  if (run.settings.dry_run) return say_estimate(run, estimate_job(job, *input.source, options, true));
  const Clustering clustering = cluster_points(job, *input.source, options, std::move(solved));
  Layout layout(run.comm);
  add_solve(run, layout, input, clustering.coefficients);
  add_clustering(layout, clustering);
  add_options(layout, options);
  add_geometry(layout, *input.source, clustering.labels);
  run.publish(layout, clustering);
  const Candidate& chosen = clustering.candidates[clustering.chosen];
  say_coefficients(
      run.console, clustering.coefficients,
      fmt::format("k {}, {}, affinity {}, eigenvectors {}", chosen.clusters,
                  describe(clustering.coefficients.model), chosen.affinity.name(), chosen.eigenvectors));
  say_field(run.console, "labels from", origin_of_labels(clustering, options));
  say_labels(run, clustering, chosen.clusters, input.truth);
  say_trust(run.console, clustering);
  say_ending(run, clustering.coefficients.phases);
}

void run_solve(Run& run) {
  const SolveOptions& options = run.settings.options;
  validate(options);
  const Input input = run.open(run.settings.input);
  Job& job = run.begin();
  if (run.settings.dry_run) return say_estimate(run, estimate_job(job, *input.source, run.settings.options, false));
  const Coefficients coefficients = solve_points(job, *input.source, options);
  Layout layout(run.comm);
  add_solve(run, layout, input, coefficients);
  add_options(layout, options);
  run.publish(layout);
  say_coefficients(run.console, coefficients, describe(coefficients.model));
  say_missing(run.console, coefficients.missing_points);
  say_ending(run, coefficients.phases);
}

}  // namespace ensc::cli
