#include "cli/summary.hpp"

#include <fmt/ranges.h>

namespace ensc::cli {

void say_field(Console& console, std::string_view name, std::string_view value) {
  console.say(fmt::format("{:<16} {}", name, value));
}

void say_coefficients(Console& console, const Coefficients& coefficients, std::string_view settings) {
  say_field(console, "settings", settings);
  say_field(console, "coefficients",
            fmt::format("{} rows, {:.1f} nonzeros each", coefficients.targets,
                        static_cast<double>(coefficients.nonzeros) / static_cast<double>(coefficients.targets)));
  const bool is_local = coefficients.search == Search::local;
  if (is_local) say_field(console, "search", "local, so the coefficients are approximate");
  say_field(console, "worst violation",
            fmt::format("{:.1e}{}", coefficients.worst_violation, is_local ? " in a sample" : ""));
}

void say_missing(Console& console, Index points) {
  if (points > 0)
    say_field(console, "missing points", fmt::format("{}, left unassigned for lack of values", points));
}

void say_labels(Run& run, const Assignment& assignment, Index clusters, const std::optional<Truth>& truth) {
  if (!run.comm.is_root()) return;
  Console& console = run.console;
  const std::vector<Id>& labels = assignment.labels;
  std::vector<Index> sizes(clusters);
  Index unassigned = 0;
  for (const Id label : labels) ++(label < 0 ? unassigned : sizes[label]);
  say_field(console, "cluster sizes", fmt::format("{}", fmt::join(sizes, " ")));
  if (unassigned > 0)
    say_field(console, "unassigned",
              fmt::format("{} (label -1: zero or missing points, or ones that nothing links to)", unassigned));
  say_missing(console, assignment.missing_points);
  if (truth) say_scores(console, score_labels(labels, truth->classes));
}

void say_trust(Console& console, const Clustering& clustering) {
  std::vector<int> counts;
  for (const Level& level : clustering.levels) counts.push_back(level.clusters);
  say_field(console, "levels", fmt::format("{} clusters, in /levels/labels", fmt::join(counts, ", ")));
  if (!std::isnan(clustering.stability))
    say_field(console, "stability", fmt::format("{:.2f}", clustering.stability));
  if (!clustering.other_counts.empty())
    say_field(console, "about as good", fmt::format("k {}", fmt::join(clustering.other_counts, ", ")));
  say_field(console, "verdict", describe(clustering.verdict));
}

void say_scores(Console& console, const Scores& scores) {
  if (scores.scored > 0) {
    say_field(console, "accuracy", fmt::format("{:.2f}%", 100 * scores.accuracy));
    say_field(console, "NMI", fmt::format("{:.4f}", scores.nmi));
    say_field(console, "ARI", fmt::format("{:.4f}", scores.ari));
  }
  if (scores.missing > 0)
    say_field(console, "missing labels", fmt::format("{}, left out of the scores", scores.missing));
}

void say_ending(Run& run, const std::vector<Phase>& phases) {
  std::string times;
  for (const Phase& phase : phases)
    times += fmt::format("{} {}, ", phase.name,
                         readable_time(std::ranges::max(phase.ranks, {}, &PhaseCost::seconds).seconds));
  say_field(
      run.console, "time",
      fmt::format("{} ({}write {})", readable_time(run.seconds()), times, readable_time(run.write_seconds())));
  say_field(run.console, "result", run.settings.output);
}

}  // namespace ensc::cli
