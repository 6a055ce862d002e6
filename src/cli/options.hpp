#pragma once

#include <boost/program_options/options_description.hpp>
#include <span>

#include "cli/settings.hpp"
#include "options/table.hpp"

// The one definition of the commands, and of the options that are not the library's. Parsing, --help, the manual
// page and completion read it.
namespace ensc::cli {

using OptionGroup = boost::program_options::options_description;

/// The library's name of an option, with hyphens.
inline std::string flag_of(std::string name) {
  std::ranges::replace(name, '_', '-');
  return name;
}

struct Command {
  std::string_view name;
  std::string_view usage;  ///< after the name
  std::string_view summary;
  std::string_view examples;
  /// Where the positional argument goes, if there is one.
  std::string* (*operand)(Settings&);
  /// The library's options that it takes.
  OptionTable (*table)(Settings&);
  std::vector<OptionGroup (*)(Settings&)> groups;  ///< its own

  /// Options that store their values in `settings`.
  [[nodiscard]] OptionGroup options(Settings& settings) const;
};

std::span<const Command> commands();

}  // namespace ensc::cli
