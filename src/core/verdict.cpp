#include "ensc/results.hpp"

namespace ensc {

std::string_view describe(Verdict verdict) {
  switch (verdict) {
    case Verdict::no_structure:
      return "no clear structure: noise would give clusters like these";
    case Verdict::weak:
      return "weak: other good settings give quite different clusters, so trust only the stable ones";
    case Verdict::fair:
      return "fair: other good settings agree on much, but split or merge some clusters";
    case Verdict::strong:
      return "strong: the clusters are well separated, and hardly depend on the settings";
    default:
      return "not assessed: the given settings leave nothing to compare";
  }
}

}  // namespace ensc
