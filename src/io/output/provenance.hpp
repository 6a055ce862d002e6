#pragma once

#include "io/input/input.hpp"
#include "results/layout.hpp"

namespace ensc {

/// Collective. Records where the data came from, how it was read, and how the `labels`, if any, meet the known
/// ones.
void add_provenance(Layout& layout, const Input& input, std::span<const Id> labels);

}  // namespace ensc
