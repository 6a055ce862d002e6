#include "pipeline/evaluate.hpp"

#include <fmt/ranges.h>

#include <numbers>

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "comm/partition.hpp"
#include "io/result_reader.hpp"

namespace ensc::cli {
namespace {

double angle_of(const Guarantee& point) {
  return std::acos(std::min(point.oracle_cosine, 1.0)) * 180 / std::numbers::pi;
}

double share_of(const std::vector<Guarantee>& points, bool Guarantee::*holds) {
  return static_cast<double>(std::ranges::count_if(points, holds)) /
         static_cast<double>(std::ranges::count_if(points, &Guarantee::checked));
}

std::string json_number(double value) { return std::isfinite(value) ? fmt::format("{}", value) : "null"; }

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char letter : text) {
    quoted += letter < 32 || letter == 127 || letter == '"' || letter == '\\'
                  ? fmt::format("\\u{:04x}", letter)
                  : std::string(1, static_cast<char>(letter));
  }
  return quoted + '"';
}

template <class Items, class Format>
std::string json_list(const Items& items, Format format) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const auto& item : items) texts.push_back(format(item));
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

std::string as_json(const Evaluation& found, const Truth& truth) {
  std::vector<std::string> fields;
  const auto add = [&](std::string_view name, const auto& value) {
    fields.push_back(fmt::format("\"{}\": {}", name, value));
  };
  add("points", truth.classes.size());
  add("missing_labels", std::ranges::count(truth.classes, -1));
  add("classes", json_list(truth.names, json_string));
  if (found.scores && found.scores->scored > 0) {
    add("accuracy", found.scores->accuracy);
    add("nmi", found.scores->nmi);
    add("ari", found.scores->ari);
  }
  if (found.preservation) {
    add("subspace_preserving", json_number(found.preservation->preserving_share));
    add("mass_outside_class", json_number(found.preservation->outside_mass));
    add("connectivity", json_list(found.connectivity, json_number));
  }
  if (const auto& points = found.guarantees; !points.empty()) {
    const auto flags = [&](bool Guarantee::*holds) {
      return json_list(points, [&](const Guarantee& point) {
        return !point.checked() ? "null" : point.*holds ? "true" : "false";
      });
    };
    add("lemma_share", json_number(share_of(points, &Guarantee::lemma_holds)));
    add("theorem_share", json_number(share_of(points, &Guarantee::theorem_holds)));
    add("oracle_angle_degrees",
        json_list(points, [](const Guarantee& point) { return json_number(angle_of(point)); }));
    add("lemma_holds", flags(&Guarantee::lemma_holds));
    add("theorem_holds", flags(&Guarantee::theorem_holds));
  }
  return fmt::format("{{{}}}", fmt::join(fields, ", "));
}

void say_evaluation(Console& console, const Evaluation& found, const Truth& truth) {
  if (found.scores) say_scores(console, *found.scores);
  if (!found.preservation) return;
  say_field(
      console, "preserving",
      fmt::format("{:.2f}% of the points use only their own class", 100 * found.preservation->preserving_share));
  say_field(console, "mass outside",
            fmt::format("{:.2f}% of a row's l1 norm, on average", 100 * found.preservation->outside_mass));
  for (std::size_t c = 0; c < truth.names.size(); ++c)
    say_field(console, "connectivity", fmt::format("{:.6f} for class {}", found.connectivity[c], truth.names[c]));
  if (found.guarantees.empty()) return;
  say_field(
      console, "Lemma 3.1",
      fmt::format("holds for {:.2f}% of the points", 100 * share_of(found.guarantees, &Guarantee::lemma_holds)));
  say_field(
      console, "Theorem 3.3",
      fmt::format("holds for {:.2f}% of the points", 100 * share_of(found.guarantees, &Guarantee::theorem_holds)));
  console.say("     point  oracle angle  lemma  theorem");
  for (std::size_t i = 0; i < found.guarantees.size(); ++i) {
    const Guarantee& point = found.guarantees[i];
    if (point.checked())
      console.say(fmt::format("{:>10}  {:>8.3f} deg  {:<5}  {}", i, angle_of(point),
                              point.lemma_holds ? "yes" : "no", point.theorem_holds ? "yes" : "no"));
  }
}

}  // namespace

void run_evaluate(Run& run) {
  InputRequest request = run.settings.input;
  StoredResult stored;
  run.comm.together([&] {
    const ResultReader result(run.settings.result);
    result.complete(request);
    if (result.has("labels")) stored.labels = result.labels();
    if (result.has("coefficients")) stored.coefficients = result.coefficients(run.comm);
    if (stored.coefficients && result.has("affinity"))
      stored.affinity = result.sparse_rows("affinity", stored.coefficients->targets,
                                           Partition(run.comm, stored.coefficients->targets).mine());
  });
  const Input input = run.open(request);
  const Evaluation found = evaluate(run.comm, *input.source, *input.truth, stored, run.settings.theory);
  // The answer is the point of this command, so --quiet does not hide it.
  Console answer(run.comm.is_root(), false);
  run.settings.json ? answer.say(as_json(found, *input.truth)) : say_evaluation(answer, found, *input.truth);
}

}  // namespace ensc::cli
