#include "community/linkage.hpp"

#include <algorithm>

#include "community/small_graph.hpp"
#include "core/sampling.hpp"

namespace ensc {

std::vector<Id> agglomerate(Matrix costs, Index clusters) {
  const Index count = costs.rows();
  std::vector<Id> owner = first_ids(count);
  std::vector<double> sizes(count, 1);
  costs.diagonal().setConstant(HUGE_VAL);
  for (Index left = count; left > clusters; --left) {
    Id kept = 0;
    Id gone = 0;
    costs.minCoeff(&kept, &gone);
    costs.row(kept) = (sizes[kept] * costs.row(kept) + sizes[gone] * costs.row(gone)) / (sizes[kept] + sizes[gone]);
    costs.row(gone).setConstant(HUGE_VAL);
    for (const Id changed : {kept, gone}) costs.col(changed) = costs.row(changed).transpose().eval();
    sizes[kept] += sizes[gone];
    std::ranges::replace(owner, gone, kept);
  }
  renumber(owner);
  return owner;
}

}  // namespace ensc
