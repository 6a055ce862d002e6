
#include <nlohmann/json.hpp>
#include <numbers>

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "io/input/result_reader.hpp"
#include "parallel/partition.hpp"

namespace ensc::cli {
namespace {

double angle_of(const Guarantee& point) {
  return std::acos(std::min(point.oracle_cosine, 1.0)) * 180 / std::numbers::pi;
}

double share_of(const std::vector<Guarantee>& points, bool Guarantee::*holds) {
  return static_cast<double>(std::ranges::count_if(points, holds)) /
         static_cast<double>(std::ranges::count_if(points, &Guarantee::checked));
}

/// NaN becomes null, and a byte that is not UTF-8 the replacement character.
std::string as_json(const Evaluation& found, const Truth& truth) {
  using Json = nlohmann::ordered_json;
  Json json{{"points", truth.classes.size()},
            {"missing_labels", std::ranges::count(truth.classes, -1)},
            {"classes", truth.names}};
  if (found.scores && found.scores->scored > 0) {
    json["accuracy"] = found.scores->accuracy;
    json["nmi"] = found.scores->nmi;
    json["ari"] = found.scores->ari;
  }
  if (found.preservation) {
    json["subspace_preserving"] = found.preservation->preserving_share;
    json["mass_outside_class"] = found.preservation->outside_mass;
    json["connectivity"] = found.connectivity;
  }
  if (!found.guarantees.empty()) {
    json["lemma_share"] = share_of(found.guarantees, &Guarantee::lemma_holds);
    json["theorem_share"] = share_of(found.guarantees, &Guarantee::theorem_holds);
  }
  for (const Guarantee& point : found.guarantees) {
    json["oracle_angle_degrees"].push_back(angle_of(point));
    json["lemma_holds"].push_back(point.checked() ? Json(point.lemma_holds) : Json());
    json["theorem_holds"].push_back(point.checked() ? Json(point.theorem_holds) : Json());
  }
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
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
    const ResultReader result(run.settings.result, request.opened);
    result.complete(request);
    stored.input_identity = result.input_identity();
    if (result.has("labels")) stored.labels = result.labels();
    if (result.has("coefficients")) stored.coefficients = result.coefficients(run.comm);
    if (stored.coefficients && result.has("affinity"))
      stored.affinity = result.sparse_rows("affinity", stored.coefficients->targets,
                                           Partition(run.comm, stored.coefficients->targets).mine());
  });
  const Input input = run.open(request);
  const Evaluation found =
      evaluate(run.comm.handle(), *input.source, *input.truth, stored, run.settings.theory, run.options);
  // The answer is the point of this command, so --quiet does not hide it.
  Console answer(run.comm.is_root(), false);
  run.settings.json ? answer.say(as_json(found, *input.truth)) : say_evaluation(answer, found, *input.truth);
}

}  // namespace ensc::cli
