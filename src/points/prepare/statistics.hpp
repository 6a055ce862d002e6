#pragma once

#include "ensc/source.hpp"
#include "parallel/communicator.hpp"

// Sums over a source with no missing values. They are collective, and have the same bits whatever the ranks, or the
// way that the source is cut or stored.
namespace ensc {

struct Moments {
  Vector least;
  Vector nonzeros;
  Vector means;
  Vector deviations;  ///< the root mean square about the mean
};

/// The moments of each point's values.
Moments point_moments(const Communicator& comm, const PointSource& source);
/// The moments of each feature, over so many `points`. The others must be zero.
Moments feature_moments(const Communicator& comm, const PointSource& source, Index points);

}  // namespace ensc
