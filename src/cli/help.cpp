#include "cli/help.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <sstream>

#include "cli/options.hpp"

namespace ensc::cli {
namespace {

using boost::algorithm::replace_all_copy;

constexpr std::string_view kAbout =
    "elastic net subspace clustering of large HDF5 matrices, alone or under mpirun or srun";
constexpr std::string_view kStatuses =
    "0 done; 1 failed while running; 2 bad usage or input; 75 stopped on request, with new progress saved.";

std::string indented(std::string_view lines) { return "  " + replace_all_copy(std::string(lines), "\n", "\n  "); }

std::string overview() {
  std::string text = fmt::format("ensc: {}\n\nUsage: ensc COMMAND [options]\n\n", kAbout);
  for (const Command& command : commands()) text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  return text + fmt::format(
                    "\n`ensc COMMAND --help` lists a command's options. Also: --version, --man-page, "
                    "--bash-completion.\n\n"
                    "Examples:\n  ensc generate --subspaces 10 -o data.h5\n{}\n\nExit status: {}\n",
                    indented(commands()[0].examples), kStatuses);
}

std::string command_help(const Command& command) {
  Settings defaults;
  std::ostringstream options;
  options << command.options(defaults);
  return fmt::format("Usage: ensc {} {} [options]\n  {}\n{}\nExamples:\n{}\n", command.name, command.usage,
                     command.summary, options.str(), indented(command.examples));
}

std::string man_page() {
  std::string text =
      fmt::format(".TH ENSC 1 \"\" \"ensc {}\"\n.SH NAME\nensc \\- {}\n.SH SYNOPSIS\n.B ensc\nCOMMAND [options]\n",
                  ENSC_VERSION, kAbout);
  const auto escaped = [](std::string_view words) { return replace_all_copy(std::string(words), "-", "\\-"); };
  for (const Command& command : commands()) {
    text += fmt::format(".SH \"ensc {} {}\"\nThis command will {}.\n", command.name, escaped(command.usage),
                        command.summary);
    Settings defaults;
    const OptionGroup options = command.options(defaults);
    for (const auto& option : options.options()) {
      text += fmt::format(".TP\n\\fB{}\\fR {}\n{}\n", escaped(option->format_name()), option->format_parameter(),
                          escaped(option->description()));
    }
    text += fmt::format(".PP\nExamples:\n.nf\n{}\n.fi\n", escaped(indented(command.examples)));
  }
  return text + fmt::format(".SH EXIT STATUS\n{}\n.SH SEE ALSO\nmpirun(1), ensc\\-report \\-\\-help\n", kStatuses);
}

std::string bash_completion() {
  std::string names;
  std::string flags_by_command;
  std::set<std::string> words_by_option;
  for (const Command& command : commands()) {
    names += fmt::format("{} ", command.name);
    Settings defaults;
    const OptionGroup options = command.options(defaults);
    std::string flags = "--help";
    for (const auto& option : options.options()) {
      flags += " --" + option->long_name();
      std::string words;
      std::istringstream values(option->format_parameter());
      for (std::string word; std::getline(values, word, '|');) {
        if (word.size() > 1 && std::islower(word[0]) != 0) words += word.substr(0, word.find('K')) + " ";
      }
      if (!words.empty())
        words_by_option.insert(fmt::format("    --{}) words='{}' ;;\n", option->long_name(), words));
    }
    flags_by_command += fmt::format("      {}) words='{}' ;;\n", command.name, flags);
  }
  return fmt::format(R"(# shellcheck shell=bash
_ensc() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[COMP_CWORD - 1]}} in
{}  esac
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ $current == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _ensc ensc
)",
                     fmt::join(words_by_option, ""), names, flags_by_command);
}

}  // namespace

std::optional<std::string> requested_text(std::span<const std::string> arguments) {
  const auto has = [&](std::string_view flag) { return std::ranges::count(arguments, flag) > 0; };
  if (has("--version")) return "ensc " ENSC_VERSION "\n";
  if (has("--man-page")) return man_page();
  if (has("--bash-completion")) return bash_completion();
  const bool as_command = !arguments.empty() && arguments[0] == "help";
  if (!as_command && !has("--help") && !has("-h")) return std::nullopt;
  const auto command = std::ranges::find(commands(), as_command ? arguments.back() : arguments[0], &Command::name);
  return command == commands().end() ? overview() : command_help(*command);
}

}  // namespace ensc::cli
