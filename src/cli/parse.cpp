#include "cli/parse.hpp"

#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "cli/options.hpp"
#include "core/fail.hpp"

namespace ensc::cli {
namespace {

namespace po = boost::program_options;

po::parsed_options read_config(const std::string& path, const OptionGroup& options,
                               const po::variables_map& command_line) {
  std::ifstream file(path);
  if (!file || !std::filesystem::is_regular_file(path))
    refuse("cannot read the configuration file {}; check the path", path);
  po::parsed_options parsed = po::parse_config_file(file, options, true);
  for (po::option& option : parsed.options) {
    std::string& key = option.string_key;
    if (key.starts_with("\xEF\xBB\xBF")) key.erase(0, 3);  // a byte order mark
    std::ranges::replace(key, '_', '-');                   // as the result's attributes spell them
    const po::option_description* known =
        options.find_nothrow(key.size() == 1 && key != "p" ? "-" + key : key, false);
    if (known == nullptr || key == "config")
      refuse("{} sets '{}', which is not an option of this command; write lines of name = value, in UTF-8", path,
             key);
    key = known->long_name();
    option.unregistered = false;
    std::string& value = option.value.at(0);
    if (value.size() > 1 && value.front() == value.back() && (value.front() == '"' || value.front() == '\''))
      value = value.substr(1, value.size() - 2);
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
  if (operands.size() != expected) {
    refuse("{}; the usage is: ensc {} {}",
           operands.empty() ? "a file is missing" : fmt::format("'{}' is one argument too many", operands.back()),
           command.name, command.usage);
  }
  if (expected == 1) *command.operand(settings) = operands[0];
  po::variables_map values;
  po::store(parsed, values);
  if (values.count("config") > 0) {
    const auto path = values["config"].as<std::string>();
    try {
      po::store(read_config(path, options, values), values);
    } catch (const po::error& error) {
      refuse("in {}: {}; write each option once, as name = value", path, error.what());
    }
  }
  po::notify(values);
  for (const auto& [name, value] : values) {
    if (!value.defaulted()) settings.given.insert(name);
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
  if (command.name != "cluster" && settings.given.contains("alpha") && !settings.options.model.alpha) {
    refuse(
        "--alpha auto needs a number of clusters to judge by, so only `ensc cluster` takes it; give a number, such "
        "as 50");
  }
  if (settings.given.contains("p") != (settings.regress.penalty == Penalty::lp))
    refuse("--p and --penalty lp go together; give both");
  if (settings.given.contains("threads") && (settings.threads < 1 || settings.threads > 1024))
    refuse("--threads must lie between 1 and 1024, not {}", settings.threads);
  if (settings.given.contains("time-limit") && !(settings.time_limit > 0))
    refuse("--time-limit must be a positive number of seconds");
  if (settings.dry_run && !settings.result.empty())
    refuse("--dry-run foresees a solve, which --coefficients skips; give one of them");
  settings.regress.model = settings.options.model;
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
