#pragma once

#include <string>

#include "ensc/types.hpp"

namespace ensc {

/// Known labels, for scores.
struct Truth {
  std::vector<Id> classes;  ///< per point, an index into `names`; -1 is missing
  std::vector<std::string> names;
};

}  // namespace ensc
