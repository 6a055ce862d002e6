#pragma once

#include <set>
#include <vector>

#include "ensc/options.hpp"

// Options that a user has set, but that other options leave without effect. One that would change the model is
// refused, and for the rest these return warnings.
namespace ensc {

/// By their names in the library.
using GivenOptions = std::set<std::string>;

std::vector<std::string> check_idle_options(const SolveOptions& options, const GivenOptions& given);
/// With `reuses_solve`, the coefficients come from an earlier result.
std::vector<std::string> check_idle_options(const ClusterOptions& options, const GivenOptions& given,
                                            bool reuses_solve);
std::vector<std::string> check_idle_options(const RegressOptions& options, const GivenOptions& given);

}  // namespace ensc
