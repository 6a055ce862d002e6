#include "cluster/community/linkage.hpp"

#include <algorithm>

#include "base/sampling.hpp"
#include "cluster/community/small_graph.hpp"

namespace ensc {

std::vector<Id> agglomerate(Matrix costs, Index clusters) {
  const Index count = costs.rows();
  std::vector<Id> owner = first_ids(count);
  std::vector<double> sizes(count, 1);
  costs.diagonal().setConstant(HUGE_VAL);
  std::vector<Id> closest(count);
  const auto find_closest = [&](Index row) { costs.row(row).minCoeff(&closest[row]); };
  for (Index row = 0; row < count; ++row) find_closest(row);
  for (Index left = count; left > clusters; --left) {
    const Id kept = std::ranges::min(first_ids(count), {}, [&](Id row) { return costs(row, closest[row]); });
    const Id gone = closest[kept];
    costs.row(kept) = (sizes[kept] * costs.row(kept) + sizes[gone] * costs.row(gone)) / (sizes[kept] + sizes[gone]);
    costs.row(gone).setConstant(HUGE_VAL);
    for (const Id changed : {kept, gone}) costs.col(changed) = costs.row(changed).transpose().eval();
    // A mean is no less than the lesser of its terms, so other rows keep their closest.
    for (Index row = 0; row < count; ++row) {
      if (row == kept || (owner[row] == row && (closest[row] == kept || closest[row] == gone))) find_closest(row);
    }
    sizes[kept] += sizes[gone];
    std::ranges::replace(owner, gone, kept);
  }
  renumber(owner);
  return owner;
}

}  // namespace ensc
