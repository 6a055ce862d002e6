#pragma once

#include <algorithm>

namespace ensc {

/// The adjusted Rand index, from the chances that two points are together: in both clusterings, and in each.
inline double adjusted_rand(double both, double first, double second) {
  const double most = (first + second) / 2;
  return most > first * second ? (both - first * second) / (most - first * second) : 1;
}

}  // namespace ensc
