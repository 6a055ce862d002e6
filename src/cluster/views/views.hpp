#pragma once

#include "cluster/graph/graph.hpp"
#include "cluster/views/rules.hpp"
#include "cluster/views/view_map.hpp"
#include "points/held/slots.hpp"

// Views of the points in few dimensions. Calls are collective, and give the same bits on any ranks.
namespace ensc {

/// The coordinates of the slots, held once per node. A lifted view is centred, at a mean square of 1, and has a
/// last coordinate of 1. Directions in it then tell positions apart.
struct View {
  ViewMap map;
  Points points;  ///< an atom for each slot

  /// Of one slot, before it was scaled to unit length.
  [[nodiscard]] Eigen::Map<const Eigen::RowVectorXf> row(Index slot) const {
    const Index width = points.atoms.dimension;
    return {static_cast<const float*>(points.atoms.data) + slot * width, width};
  }
};

/// Of these points, in their order.
View view_of(const Communicator& comm, const ViewMap& map, const Points& points, std::span<const Id> ids);

/// Principal axes of the points, fitted to a sample.
struct PrincipalViews {
  View directions;    ///< not centred, so that subspaces remain subspaces
  View centred;       ///< the directions again, lifted
  View standardised;  ///< lifted
};

PrincipalViews principal_views(const Points& points, const Slots& slots, const Rules& rules);

/// The first axes of a lifted view, lifted.
View leading_view(const Communicator& comm, const View& view, Index axes);

/// The axes of a lifted view along which linked points differ least, scaled so that they differ alike along each.
/// It is lifted.
View learned_view(const View& view, const Graph& graph, Index axes);

}  // namespace ensc
