#pragma once

#include "ensc/options.hpp"

// Each refuses options that are out of range or contradict each other.
namespace ensc {

void validate(const SolveOptions& options);
void validate(const ClusterOptions& options);
void validate(const RegressOptions& options);

}  // namespace ensc
