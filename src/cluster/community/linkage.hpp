#pragma once

#include "ensc/types.hpp"

namespace ensc {

/// Average linkage on symmetric costs, until `clusters` remain. Returns each item's cluster.
std::vector<Id> agglomerate(Matrix costs, Index clusters);

}  // namespace ensc
