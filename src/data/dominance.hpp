#pragma once

#include "data/points.hpp"

namespace ensc {

/// Says which feature makes up nearly all of every point's length, such as a timestamp or an index. Empty if none
/// does.
std::string describe_swamping_feature(const Points& points, const PointSource& source);

}  // namespace ensc
