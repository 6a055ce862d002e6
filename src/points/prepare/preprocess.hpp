#pragma once

#include "points/held/points.hpp"

// From a source to the points of a job: transformed, projected, lifted, and at unit length.
namespace ensc {

/// Collective. Fits the preprocessing that `options` asks for. The identity is that of the source itself.
Points load_points(const Communicator& comm, const PointSource& source, const SolveOptions& options,
                   const LaterNeed& later_need);

/// Collective. Applies preprocessing that was fitted to other points.
Points load_points(const Communicator& comm, const PointSource& source, const Preprocessing& preprocessing,
                   const LaterNeed& later_need);

/// The dimension that load_points() will give.
Index dimension_after(const PointSource& source, const SolveOptions& options);

}  // namespace ensc
