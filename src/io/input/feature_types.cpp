#include "io/input/feature_types.hpp"

#include <fmt/ranges.h>

#include <map>

#include "base/fail.hpp"
#include "points/source/mapped_source.hpp"

namespace ensc {
namespace {

/// `features` lists those of each type.
void keep_type(std::map<std::string, std::vector<Id>> features, std::vector<Names>& namings, Input& input) {
  const std::string& wanted = input.used.feature_type;
  const auto kept = features.extract(wanted);
  std::vector<std::string> others;
  others.reserve(features.size());
  for (const auto& [type, members] : features) others.push_back(fmt::format("{} of '{}'", members.size(), type));
  if (!kept) {
    refuse("{} has no features of the type '{}': {}; give --feature-type one that it has, or all",
           input.source->name(), wanted,
           others.empty() ? "it names no types" : fmt::format("it has {}", fmt::join(others, ", ")));
  }

  if (others.empty()) return;
  for (std::vector<std::string>& names : namings) {
    std::vector<std::string> fewer;
    for (const Id feature : kept.mapped()) fewer.push_back(std::move(names[feature]));
    names = std::move(fewer);
  }
  input.source =
      std::make_unique<MappedSource>(std::move(input.source), MappedSource::Map{{}, true, kept.mapped()});
  input.description +=
      fmt::format("; keeping the {} features of the type '{}', and leaving out {} (--feature-type)",
                  kept.mapped().size(), wanted, fmt::join(others, ", "));
}

}  // namespace

void keep_one_feature_type(const Names& types, std::vector<Names>& namings, Input& input) {
  InputRequest& request = input.used;
  std::map<std::string, std::vector<Id>> features;
  for (Id feature = 0; feature < std::ssize(types); ++feature) features[types[feature]].push_back(feature);
  const std::string wanted = request.feature_type.empty() ? request.usual_feature_type : request.feature_type;
  if (features.size() > 1) request.feature_type = wanted;
  if (request.feature_type.empty() && features.size() == 1)
    request.feature_type = types[0];
  else if (wanted != "all" && !request.feature_type.empty())
    keep_type(std::move(features), namings, input);
}

}  // namespace ensc
