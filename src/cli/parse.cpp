#include "cli/parse.hpp"

#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/fail.hpp"
#include "cli/advice.hpp"
#include "cli/options.hpp"
#include "options/settings.hpp"

namespace ensc::cli {
namespace {

namespace po = boost::program_options;

/// Boost would cut a line at a # even inside quotes. So such a # becomes this, which no line can hold, for a while.
constexpr char kQuotedHash = '\0';

std::string read_config_text(const std::string& path) {
  std::ifstream file(path);
  if (!file || !std::filesystem::is_regular_file(path))
    refuse("cannot read the configuration file {}; check the path", path);
  std::string text;
  for (std::string line; std::getline(file, line); text += line + '\n') {
    const std::size_t equals = line.find_first_of("=#");
    if (equals == std::string::npos || line[equals] == '#') continue;
    const std::size_t start = std::min(line.find_first_not_of(" \t", equals + 1), line.size());
    const bool quoted = line[start] == '"' || line[start] == '\'';
    const std::size_t end = quoted ? line.find(line[start], start + 1) : line.find_first_of(" \t#", start);
    if (end == std::string::npos) continue;
    if (quoted) std::replace(&line[start], &line[end], '#', kQuotedHash);
    if (!quoted && line[end] == '#' && line.find_first_not_of("0123456789.", start) < end)
      refuse(
          "in {}: the # in '{}' may start a comment or be part of the value; put a space before it, or quote the "
          "value",
          path, line);
  }
  return text;
}

po::parsed_options read_config(const std::string& path, const OptionGroup& options,
                               const po::variables_map& command_line) {
  std::istringstream text(read_config_text(path));
  po::parsed_options parsed = po::parse_config_file(text, options, true);
  for (po::option& option : parsed.options) {
    std::string& key = option.string_key;
    if (key.starts_with("\xEF\xBB\xBF")) key.erase(0, 3);  // a byte order mark
    std::ranges::replace(key, '_', '-');                   // as the result's attributes spell them
    const po::option_description* known =
        options.find_nothrow(key.size() == 1 && key != "p" ? fmt::format("-{}", key) : key, false);
    if (known == nullptr || key == "config")
      refuse("{} sets '{}', which is not an option of this command; write lines of name = value, in UTF-8", path,
             key);
    key = known->long_name();
    option.unregistered = false;
    std::string& value = option.value.at(0);
    if (value.size() > 1 && value.front() == value.back() && (value.front() == '"' || value.front() == '\''))
      value = value.substr(1, value.size() - 2);
    std::ranges::replace(value, kQuotedHash, '#');
  }
  // Either of this pair on the command line overrides both.
  if (command_line.count("alpha") + command_line.count("gamma") > 0) {
    std::erase_if(parsed.options, [](const po::option& option) {
      return option.string_key == "alpha" || option.string_key == "gamma";
    });
  }
  return parsed;
}

void store_options(const Command& command, std::span<const std::string> arguments, Settings& settings) {
  const OptionGroup options = command.options(settings);
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const po::parsed_options parsed =
      po::command_line_parser({arguments.begin(), arguments.end()}).options(options).style(style).run();
  const auto operands = po::collect_unrecognized(parsed.options, po::include_positional);
  const std::size_t expected = command.operand == nullptr ? 0 : 1;
  const bool takes_more = command.usage.find("INPUT...") != std::string_view::npos;
  if (operands.size() < expected || (operands.size() > expected && !takes_more)) {
    refuse("{}; the usage is: ensc {} {}",
           operands.empty() ? "a file is missing" : fmt::format("'{}' is one argument too many", operands.back()),
           command.name, command.usage);
  }
  if (expected == 1) *command.operand(settings) = operands[0];
  settings.input.more_files.assign(operands.begin() + static_cast<Index>(expected), operands.end());
  po::variables_map values;
  po::store(parsed, values);
  if (values.count("config") > 0) {
    const auto path = values["config"].as<std::string>();
    settings.input.opened.remember(path);
    try {
      po::store(read_config(path, options, values), values);
    } catch (const po::error& error) {
      refuse("in {}: {}; write each option once, as name = value", path, error.what());
    }
  }
  po::notify(values);
  for (const auto& [flag, value] : values) {
    std::string name = flag;
    std::ranges::replace(name, '-', '_');
    if (!value.defaulted()) settings.given.insert(name);
  }
}

void check_output_name(const std::string& output) {
  if (output == "-") refuse("an HDF5 file cannot be printed; give -o a file name");
  const std::string suffix = std::filesystem::path(output).extension();
  if (suffix == ".h5ad" || suffix == ".loom" || suffix == ".mat") {
    refuse(
        "a result is a plain HDF5 file, which programs that read {} files cannot open; give -o a name that ends in "
        ".h5",
        suffix);
  }
}

void complete(const Command& command, Settings& settings) {
  const auto require = [&](std::string_view name, const char* option, std::string_view spelling) {
    if (command.name == name && !settings.given.contains(option))
      refuse("{} is missing; the usage is: ensc {} {}", spelling, command.name, command.usage);
  };
  require("cluster", "clusters", "the number of clusters, -k,");
  require("predict", "model", "--model");
  require("regress", "targets", "--targets");
  require("evaluate", "input", "--input");
  require("evaluate", "truth", "--truth");
  for (const char* name : {"predict", "regress", "generate"}) require(name, "output", "-o");
  if (settings.output.empty() && (command.name == "cluster" || command.name == "solve")) {
    settings.output = std::filesystem::path(settings.input.file).stem().string() +
                      (command.name == "cluster" ? ".clusters.h5" : ".solved.h5");
  }
  if (settings.labels_out.empty() && command.name == "labels") settings.labels_out = std::string("-");
  if (command.name != "cluster" && settings.given.contains("alpha") && !settings.options.model.alpha &&
      !settings.regress.model.alpha) {
    refuse(
        "--alpha auto needs a number of clusters to judge by, so only `ensc cluster` takes it; give a number, such "
        "as 50");
  }
  if (settings.given.contains("threads") && (settings.threads < 1 || settings.threads > 1024))
    refuse("--threads must lie between 1 and 1024, not {}", settings.threads);
  if (settings.given.contains("time_limit") && !(settings.time_limit > 0))
    refuse("--time-limit must be a positive number of seconds");
  if (!settings.input.cube.empty() && !settings.input.points.empty())
    refuse("--cube and --points both say where the points are; give one of them");
  if (!settings.input.ignored_label.empty() && settings.input.truth.empty()) refuse("--ignore-label needs --truth");
  if (settings.dry_run && !settings.result.empty())
    refuse("--dry-run foresees a solve, which --coefficients skips; give one of them");
  OptionTable table = command.table(settings);
  for (Option& option : table) {
    if (!settings.result.empty() && option.effect == Option::Effect::speed)
      option.idle = "where no elastic net is solved";
  }
  for (const std::string& warning : check_idle_options(table, settings.given))
    settings.warnings.push_back(with_flags(warning));
  check_output_name(settings.output);
}

}  // namespace

Settings parse(std::span<const std::string> arguments) {
  if (arguments.empty()) refuse("a command is missing, as in `ensc cluster data.h5 -k 10`; see `ensc --help`");
  const auto command = std::ranges::find(commands(), arguments[0], &Command::name);
  if (command == commands().end()) refuse("'{}' is not a command; see `ensc --help`", arguments[0]);
  Settings settings;
  settings.command = command->name;
  try {
    store_options(*command, arguments.subspan(1), settings);
  } catch (const po::error& error) {
    refuse("{}; see `ensc {} --help`", error.what(), command->name);
  }
  complete(*command, settings);
  return settings;
}

}  // namespace ensc::cli
