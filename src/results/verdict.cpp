#include <array>

#include "ensc/results.hpp"

namespace ensc {
namespace {

struct Words {
  std::string name;
  std::string reason;
  std::string both = name + ": " + reason;
};

const Words& words_for(Verdict verdict) {
  static const std::array<Words, 6> words{
      {{"not assessed", "the given settings leave nothing to compare"},
       {"no clear structure", "noise would give clusters like these"},
       {"weak", "other cuts give quite different clusters, so trust only the stable ones"},
       {"fair", "other cuts agree on much, but split or merge some clusters"},
       {"strong", "the clusters are well separated, and independent cuts agree on them"},
       {"k is not determined", "other numbers of clusters are about as good, so look at the levels"}}};
  return words.at(static_cast<std::size_t>(verdict));
}

}  // namespace

std::string_view name_of(Verdict verdict) { return words_for(verdict).name; }
std::string_view reason_for(Verdict verdict) { return words_for(verdict).reason; }
std::string_view describe(Verdict verdict) { return words_for(verdict).both; }

}  // namespace ensc
