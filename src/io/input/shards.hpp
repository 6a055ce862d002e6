#pragma once

#include "io/input/input.hpp"

namespace ensc {

/// Several files as one set of points, in the order given. Only a few are open at a time.
Input open_shards(const InputRequest& request);

}  // namespace ensc
