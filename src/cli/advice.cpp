#include "cli/advice.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "cli/options.hpp"

namespace ensc::cli {

std::string with_flags(std::string_view message) {
  std::string text(message);
  if (text.find('`') == std::string::npos) return text;
  boost::algorithm::replace_all(text, "`clusters`", "-k");
  ClusterOptions clustering;
  RegressOptions regression;
  Names names{"threads", "theory", "cube"};
  for (const OptionTable& table : {table_of(clustering), table_of(regression)})
    std::ranges::transform(table, std::back_inserter(names), &Option::name);
  for (const std::string& name : names)
    boost::algorithm::replace_all(text, fmt::format("`{}`", name), "--" + flag_of(name));
  return text;
}

std::string with_advice(const Note& note) {
  std::string text = with_flags(note.text());
  switch (note.topic) {
    case Note::Topic::unclear_count:
      return text + "; --coefficients tries another -k without a new solve";
    case Note::Topic::inconsistent_system:
      return text + " (see /points/residual)";
    case Note::Topic::old_model:
      return text + (text.find("cluster again") == std::string::npos ? "" : "; --coefficients skips the solve");
    default:
      return text;
  }
}

}  // namespace ensc::cli
