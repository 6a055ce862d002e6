#pragma once

#include "points/prepare/statistics.hpp"

namespace ensc {

/// How variable each feature of counts is, for its mean: the log of variance over mean, standardised within each of
/// 20 bins of the log of 1 + mean. That is the method of Satija and others (2015), and scanpy's default.
Vector normalised_dispersions(const Moments& counts, Index points);

/// The features with the highest scores, ascending. Ties go to the first, and a score of minus infinity never
/// counts.
std::vector<Id> top_features(const Vector& scores, Index count);

}  // namespace ensc
