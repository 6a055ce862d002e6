#pragma once

#include "cluster/choice/evidence.hpp"
#include "cluster/community/resolution.hpp"

// From the evidence to so many clusters. Calls are collective.
namespace ensc {

/// The labels of this rank's slots.
using Labelling = std::vector<Id>;

struct Choice {
  std::vector<Candidate> candidates;
  Index chosen = 0;
  Labelling labels;
  std::vector<Labelling> witnesses;  ///< independent cuts, to compare it with
};

/// The labels are separate groups if the views show so many, else a clean union of subspaces, else the consensus of
/// the voters. A rival cut takes their place if its subspaces fit clearly better.
Choice choose_labels(Job& job, const Evidence& evidence, int clusters);

/// The labels after moving points to their nearest subspaces, if those then fit cleanly and are filled evenly.
std::optional<Labelling> as_clean_union(const Evidence& evidence, Labelling labels, int clusters);

/// The cuts of each voter for each of the `wishes` in turn.
std::vector<Labelling> cut_voters(const Evidence& evidence, std::span<const CountWanted> wishes, bool by_merging);

inline CountWanted count_wanted(const Rules& rules, Index count, std::uint64_t seed) {
  return {count, rules.tiny_share, rules.resolution_per_group, seed};
}

}  // namespace ensc
