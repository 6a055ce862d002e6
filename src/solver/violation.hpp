#pragma once

#include "solver/problem.hpp"
#include "solver/solution.hpp"

namespace ensc {

/// For elastic net solutions of self-expression that were found among some atoms: the worst optimality condition
/// over all those of the index.
std::vector<double> measure_violations(const Problem& problem, std::span<const Solution* const> solutions);

}  // namespace ensc
