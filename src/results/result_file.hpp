#pragma once

#include "ensc/evaluation.hpp"
#include "results/layout.hpp"

// The layout of results, which docs/results.md describes. Calls are collective, and a layout must not outlive its
// result.
namespace ensc {

constexpr Index kResultFormat = 3;

Layout layout_of(const Communicator& comm, const Coefficients& coefficients);
Layout layout_of(const Communicator& comm, const Clustering& clustering);
Layout layout_of(const Communicator& comm, const Prediction& prediction);

/// With the scores of the `labels`, unless there are none.
void add_truth(Layout& layout, const Truth& truth, std::span<const Id> labels);

}  // namespace ensc
