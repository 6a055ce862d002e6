#include "io/input/catalog.hpp"

#include <fmt/ranges.h>

#include <set>

#include "base/fail.hpp"
#include "io/formats/columns.hpp"

namespace ensc {
namespace {

void list_below(const h5::Object& group, int depth, std::set<std::string>& seen, Catalog& catalog) {
  for (const h5::Object& member : group.members()) {
    const Format& format = format_of(member);
    // A name such as /#refs# marks what a program keeps for itself.
    if (member.path().starts_with("/#") || format.hides(member) || !seen.insert(member.address()).second) continue;
    if (const auto length = vector_length(member)) {
      if (*length > 1) catalog.vectors.push_back(member);
    } else if (format.is_matrix(member)) {
      catalog.matrices.push_back(member);
    } else if (member.is_group() && depth < 64) {
      list_below(member, depth + 1, seen, catalog);
    }
  }
}

}  // namespace

std::string some_paths(const std::vector<h5::Object>& objects) {
  constexpr std::size_t most = 12;
  std::vector<std::string> paths;
  for (std::size_t i = 0; i < std::min(objects.size(), most); ++i) paths.push_back(objects[i].path());
  if (objects.size() > most) paths.push_back(fmt::format("{} more", objects.size() - most));
  return objects.empty() ? "none" : fmt::format("{}", fmt::join(paths, ", "));
}

Catalog list_contents(const h5::Object& root) {
  Catalog catalog;
  std::set<std::string> seen{root.address()};
  list_below(root, 0, seen, catalog);
  return catalog;
}

}  // namespace ensc
