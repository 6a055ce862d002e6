#include "cli/label_table.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

namespace ensc::cli {
namespace {

/// Quotes alone do not stop a spreadsheet from running a formula, but an apostrophe before it does.
std::string as_text(const std::string& name) {
  const std::size_t first = name.find_first_not_of(' ');
  const bool is_formula =
      first != std::string::npos && std::string_view("=+-@\t\r\n").find(name[first]) != std::string_view::npos;
  return fmt::format("\"{}{}\"", is_formula ? "'" : "", boost::algorithm::replace_all_copy(name, "\"", "\"\""));
}

}  // namespace

std::string label_table(std::span<const std::string> names, std::span<const Id> labels,
                        std::span<const double> confidence) {
  std::string table = confidence.empty() ? "name,label\n" : "name,label,confidence\n";
  for (std::size_t point = 0; point < labels.size(); ++point)
    table += fmt::format("{},{}{}\n", names.empty() ? std::to_string(point) : as_text(names[point]), labels[point],
                         confidence.empty() ? "" : fmt::format(",{:.6g}", confidence[point]));
  return table;
}

}  // namespace ensc::cli
