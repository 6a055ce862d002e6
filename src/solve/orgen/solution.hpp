#pragma once

#include "base/bytes.hpp"
#include "base/slot.hpp"
#include "ensc/types.hpp"

namespace ensc {

/// The coefficients of one target.
struct Solution {
  struct Facts {
    Slot slot{};  ///< the target's slot
    std::int32_t rounds = 0;
    double gamma = 0;
    double nearest = 0;    ///< the largest |atom . target|
    double violation = 0;  ///< the worst violation of the optimality conditions
    double residual = 0;   ///< |target - A c|
  };
  Facts facts;
  std::vector<Id> atoms;  ///< ascending
  std::vector<double> values;

  void pack(Bytes& bytes) const {
    put(bytes, facts);
    put(bytes, atoms);
    put(bytes, values);
  }
  static Solution unpack(ByteReader& reader) {
    return {reader.take<Facts>(), reader.take_vector<Id>(), reader.take_vector<double>()};
  }
};

/// One target to solve.
struct Task {
  Id target = 0;  ///< its number among the problem's targets
  /// Gives the slot and, if it has atoms, a solution for the same target to start from. Its `nearest` is 0
  /// if that is unknown.
  Solution start;
};

}  // namespace ensc
