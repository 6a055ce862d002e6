#pragma once

#include "options/table.hpp"

// What follows from the table of options.
namespace ensc {

/// The options that a user has set, by name.
using GivenOptions = std::set<std::string>;

/// Every option that is set, as a result records it.
Attributes settings_in(const OptionTable& table);

/// Takes over the options of an earlier solve. Refuses if one that was given says otherwise, naming the `result`.
void adopt_settings(const OptionTable& table, const Attributes& solved, const GivenOptions& given = {},
                    std::string_view result = "");

/// Returns a warning for each given option that the others leave without effect. Refuses `lambda` and `p` there,
/// since whoever gives those expects another model.
std::vector<std::string> check_idle_options(const OptionTable& table, const GivenOptions& given);

/// All that decides the answer, for ranks to agree on.
template <class Options>
std::string agreement_on(Options options) {
  std::string text;
  for (const Option& option : table_of(options))
    text += option.effect == Option::Effect::speed ? "" : option.member.text() + ' ';
  return text;
}

/// What a journal is tied to: the options that decide the answer, and are not at their defaults. So a new option
/// leaves the keys of stored checkpoints as they are.
template <class Options>
std::string key_of(Options options) {
  Options usual;
  if (options.model.lambda == Model::kUsualLambda) options.model.lambda.reset();  // a raised one names its stages
  const OptionTable defaults = table_of(usual);
  std::set<std::string> changed;
  for (const Option& option : table_of(options)) {
    if (option.effect != Option::Effect::speed && option.idle.empty() &&
        option.member.text() != option_named(defaults, option.name).member.text())
      changed.insert(fmt::format(" {}={}", option.name, option.member.text()));
  }
  return fmt::format("{}", fmt::join(changed, ""));
}

/// The first argument of Journal::open(). `job` is a command's name and then key_of() its options.
inline std::string journal_key(std::uint64_t data, std::string_view job) {
  return fmt::format("data {:016x}\n{}", data, job);
}

}  // namespace ensc
