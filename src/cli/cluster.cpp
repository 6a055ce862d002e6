#include "pipeline/cluster.hpp"

#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "comm/memory.hpp"
#include "data/points.hpp"
#include "io/result_reader.hpp"
#include "job/describe.hpp"
#include "job/validate.hpp"
#include "pipeline/estimate.hpp"
#include "pipeline/solve.hpp"

namespace ensc::cli {
namespace {

void add_solve(Run& run, Writer& writer, const Input& input, const Coefficients& coefficients,
               const std::string& subsolver) {
  add_header(writer, run.settings.command, coefficients.phases);
  run.add_provenance(writer, input);
  add_coefficients(writer, coefficients);
  add_self_expression(writer, coefficients);
  writer.attributes("/", {{"seed", static_cast<Index>(run.settings.options.seed)}, {"subsolver", subsolver}});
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
Coefficients read_solved(Run& run, ClusterOptions& options, InputRequest& request, std::string& subsolver) {
  Coefficients solved;
  run.comm.together([&] {
    const ResultReader result(run.settings.result);
    solved = result.coefficients(run.comm);
    result.complete(request);
    subsolver = result.root().text_attribute("subsolver");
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
  adopt("affine", options.affine, solved.preprocessing.mean.size() > 0);
  options.reduce = static_cast<int>(reduced_width(options.reduce, solved.targets, solved.preprocessing.features));
  adopt("reduce", options.reduce, static_cast<int>(solved.preprocessing.projection.cols()));
  return solved;
}

}  // namespace

void run_cluster(Run& run) {
  ClusterOptions options = run.settings.options;
  options.may_raise_lambda = !run.settings.given.contains("lambda");
  std::optional<Coefficients> solved;
  InputRequest request = run.settings.input;
  std::string subsolver = run.settings.subsolver;
  if (!run.settings.result.empty()) solved = read_solved(run, options, request, subsolver);
  validate(options);
  const Input input = run.open(request);
  Job& job = run.begin();
  if (run.settings.dry_run) return say_estimate(run, estimate_job(job, *input.source, options, true));
  const Clustering clustering = cluster_points(job, *input.source, options, std::move(solved));
  Writer writer(run.comm);
  add_solve(run, writer, input, clustering.coefficients, subsolver);
  add_clustering(writer, clustering);
  writer.attributes("/", {{"restarts", Index{options.restarts}}, {"max_clusters", Index{options.max_clusters}}});
  run.publish(writer, clustering.labels);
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
  Writer writer(run.comm);
  add_solve(run, writer, input, coefficients, run.settings.subsolver);
  run.publish(writer);
  say_coefficients(run.console, coefficients, describe(coefficients.model));
  say_missing(run.console, coefficients.missing_points);
  say_ending(run, coefficients.phases);
}

}  // namespace ensc::cli
