#include "options/settings.hpp"

#include "base/fail.hpp"

namespace ensc {

Attributes settings_in(const OptionTable& table) {
  Attributes settings;
  for (const Option& option : table) {
    if (const auto value = option.member.value()) settings.emplace_back(option.name, *value);
    if (option.name == "lambda" && !option.member.value()) settings.emplace_back(option.name, Model::kUsualLambda);
  }
  return settings;
}

void adopt_settings(const OptionTable& table, const Attributes& solved, const GivenOptions& given,
                    std::string_view result) {
  for (const Option& option : table) {
    if (option.effect == Option::Effect::later_steps) continue;
    const std::string asked = option.member.text();
    if (const auto stored = std::ranges::find(solved, option.name, &Attributes::value_type::first);
        stored != solved.end()) {
      option.set(Member::text_of(stored->second));
    } else {
      option.set("auto");
    }
    if (option.effect == Option::Effect::coefficients && given.contains(option.name) &&
        option.member.text() != asked)
      refuse("`{}` contradicts the settings of {}, which `ensc inspect` shows; leave it out, or solve again",
             option.name, result);
  }
}

std::vector<std::string> check_idle_options(const OptionTable& table, const GivenOptions& given) {
  std::vector<std::string> warnings;
  for (const Option& option : table) {
    const bool is_given = given.contains(option.name);
    if (option.name == "p" && is_given != option.idle.empty())
      refuse("`p` and `penalty` lp go together; give both");
    if (!is_given || option.idle.empty()) continue;
    if (option.name == "lambda")
      refuse("`lambda` serves only the elastic net, and has no effect {}; leave it out", option.idle);
    warnings.push_back(fmt::format("`{}` has no effect {}", option.name, option.idle));
  }
  return warnings;
}

}  // namespace ensc
