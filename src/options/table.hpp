#pragma once

#include <map>
#include <set>

#include "options/member.hpp"

// The one definition of each option. Its row gives its flag, its help, its place in Python, its limits, the key of
// a checkpoint, what ranks must agree on, and its attribute in a result.
namespace ensc {

struct Option {
  /// What it can change. An earlier solve that is used again brings its own options of the first two kinds.
  enum class Effect { speed, coefficients, later_steps };
  struct Limits {
    double least = -HUGE_VAL;
    double most = HUGE_VAL;
    const char* in_words = nullptr;  ///< follows "must", where the two numbers do not say enough
  };

  std::string name;
  Member member;
  Effect effect = Effect::speed;
  std::string placeholder{};  ///< for its value, in the help; words and flags need none
  std::string help{};
  Limits limits{};
  std::string idle{};   ///< why the other options, as they were when the table was made, leave it without effect
  std::string group{};  ///< its heading in the help

  /// Refuses text that is no value of its type.
  void set(const std::string& text) const;
};

/// Rows that read and write the struct, which must outlive them.
using OptionTable = std::vector<Option>;
OptionTable table_of(SolveOptions& options);
OptionTable table_of(ClusterOptions& options);
OptionTable table_of(RegressOptions& options);

/// Refuses a name that the table lacks.
const Option& option_named(const OptionTable& table, std::string_view name);

}  // namespace ensc
