#pragma once

#include "points/held/points.hpp"

namespace ensc {

/// Says which feature makes up nearly all of every point's length, such as a timestamp or an index. Empty if none
/// does.
std::string describe_swamping_feature(const Points& points, const PointSource& source);

/// Advice if the values look like counts, or a few features dominate. Otherwise empty.
std::string suggest_transform(const Points& points, const PointSource& source);

}  // namespace ensc
