#pragma once

#include <boost/program_options/options_description.hpp>
#include <span>

#include "cli/settings.hpp"

// The one definition of the commands and their options. Parsing, --help, the manual page and completion read it.
namespace ensc::cli {

using OptionGroup = boost::program_options::options_description;

struct Command {
  std::string_view name;
  std::string_view usage;  ///< after the name
  std::string_view summary;
  std::string_view examples;
  /// Where the positional argument goes, if there is one.
  std::string* (*operand)(Settings&);
  std::vector<OptionGroup (*)(Settings&)> groups;

  /// Options that store their values in `settings`.
  [[nodiscard]] OptionGroup options(Settings& settings) const;
};

std::span<const Command> commands();

}  // namespace ensc::cli
