#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "cli/commands.hpp"
#include "io/input/result_reader.hpp"

namespace ensc::cli {
namespace {

/// For any number of clusters but the result's own. Predictions and results of format 1 have no other.
std::vector<Id> read_level(const ResultReader& result, Id clusters, std::size_t points) {
  const std::vector<Id> counts =
      result.has("levels") ? result.list<Id>("levels/clusters") : std::vector{result.clusters()};
  const auto found = std::ranges::find(counts, clusters);
  if (found == counts.end())
    refuse("{} has no level of {} clusters; give -k one of {}", result.name(), clusters, fmt::join(counts, ", "));
  std::vector<Id> labels = result.root().at("levels/labels").read<Id>(found - counts.begin(), 1);
  if (labels.size() != points || std::ranges::min(labels) < -1 || std::ranges::max(labels) >= clusters)
    result.malformed("its levels do not fit its labels");
  return labels;
}

}  // namespace

void run_labels(Run& run) {
  Assignment assignment;
  Names names;
  run.comm.together([&] {
    if (!run.comm.is_root()) return;
    const ResultReader result(run.settings.result, run.settings.input.opened);
    if (!result.has("labels"))
      refuse("{} holds no labels; give a result of `ensc cluster` or `ensc predict`", result.name());
    assignment.labels = result.labels();
    const std::size_t points = assignment.labels.size();
    const Id clusters = run.settings.options.clusters.value_or(result.clusters());
    if (clusters != result.clusters())
      assignment.labels = read_level(result, clusters, points);
    else if (result.has("points/confidence"))
      assignment.confidence = result.root().at("points/confidence").read<double>(0, static_cast<Index>(points));
    if (!run.settings.writes_table() || !result.has("names/points")) return;
    names = result.strings("names/points");
    if (names.size() != points) result.malformed("its names do not fit its labels");
  });
  run.begin();
  run.publish_labels(names, assignment);
}

}  // namespace ensc::cli
