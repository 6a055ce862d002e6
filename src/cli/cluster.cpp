
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "io/input/result_reader.hpp"
#include "options/describe.hpp"
#include "options/model.hpp"
#include "options/settings.hpp"
#include "options/validate.hpp"
#include "parallel/memory.hpp"

namespace ensc::cli {
namespace {

void say_estimate(Run& run, const Estimate& estimate) {
  Console answer(run.comm.is_root(), false);
  say_field(
      answer, "memory per node",
      fmt::format("about {}, for {} rank(s) on it", readable_bytes(estimate.bytes_per_node), run.comm.node_size()));
  const std::string alpha =
      estimate.alphas.empty() ? "" : fmt::format(", at alpha {}", fmt::join(estimate.alphas, ", "));
  say_field(answer, "estimated time",
            fmt::format("{:.1f} s{} on {} thread(s){}", estimate.seconds,
                        estimate.seconds < 100 ? "" : " (" + readable_time(estimate.seconds) + ")",
                        run.comm.total_threads(), alpha));
  say_field(answer, "coefficients", fmt::format("about {:.0f} nonzeros per point", estimate.mean_support));
}

std::string origin_of_labels(const Candidate& chosen) {
  if (chosen.cutting == Cutting::fused) return "the consensus of all views";
  if (chosen.cutting == Cutting::subspaces) return "a clean union of subspaces";
  return fmt::format("{} of the view: {}",
                     chosen.cutting == Cutting::spectral   ? "the spectral step"
                     : chosen.cutting == Cutting::separate ? "the least linked groups"
                                                           : "the communities",
                     chosen.view);
}

/// Reads an earlier solve, and takes over its settings. Refuses any that the user set otherwise.
Coefficients read_solved(Run& run, ClusterOptions& options, InputRequest& request) {
  Coefficients solved;
  run.comm.together([&] {
    const ResultReader result(run.settings.result, request.opened);
    solved = result.coefficients(run.comm);
    result.complete(request);
  });
  options.reduce =
      static_cast<int>(reduced_width(options.reduce, solved.targets, solved.preprocessing.kept_features()));
  adopt_settings(table_of(options), solved.settings, run.settings.given, run.settings.result);
  return solved;
}

}  // namespace

void run_cluster(Run& run) {
  ClusterOptions options = run.settings.options;

  std::optional<Coefficients> solved;
  InputRequest request = run.settings.input;
  if (!run.settings.result.empty()) solved = read_solved(run, options, request);
  validate(options);
  const Input input = run.open(request);
  run.begin();
  if (run.settings.dry_run)
    return say_estimate(run, estimate(run.comm.handle(), *input.source, options, run.options));
  const Clustering clustering = cluster(run.comm.handle(), *input.source, options, run.options, std::move(solved));
  Layout layout = layout_of(run.comm, clustering);
  run.publish(layout, &input, clustering);

  const Candidate& chosen = clustering.candidates[clustering.chosen];
  say_coefficients(
      run.console, clustering.coefficients,
      fmt::format("k {}, {}, affinity {}, eigenvectors {}", chosen.clusters,
                  describe(clustering.coefficients.model), chosen.affinity.name(), chosen.eigenvectors));
  say_field(run.console, "labels from", origin_of_labels(chosen));
  say_labels(run, clustering, chosen.clusters, input.truth);
  say_trust(run.console, clustering);
  say_ending(run, clustering.coefficients.phases);
}

void run_solve(Run& run) {
  const SolveOptions& options = run.settings.options;
  validate(options);
  const Input input = run.open(run.settings.input);
  run.begin();
  if (run.settings.dry_run)
    return say_estimate(run, estimate(run.comm.handle(), *input.source, options, run.options));
  const Coefficients coefficients = solve(run.comm.handle(), *input.source, options, run.options);
  Layout layout = layout_of(run.comm, coefficients);
  run.publish(layout, &input);

  say_coefficients(run.console, coefficients, describe(coefficients.model));
  say_missing(run.console, coefficients.missing_points);
  say_ending(run, coefficients.phases);
}

}  // namespace ensc::cli
