#pragma once

#include "ensc/types.hpp"

namespace ensc {

/// By how much the rows lie closer together than Gaussian ones, along their leading axes: about 0 or less for
/// Gaussian rows, and 1 or more for clumps. It is a Kullback-Leibler divergence by the estimate of Kozachenko and
/// Leonenko, less three times its error.
double lumpiness(const Matrix& rows);

}  // namespace ensc
