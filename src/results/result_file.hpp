#pragma once

#include "core/point_source.hpp"
#include "core/truth.hpp"
#include "ensc/results.hpp"
#include "results/layout.hpp"

// The layout of result files; docs/results.md describes it.
namespace ensc {

constexpr Index kResultFormat = 2;

/// Root attributes that every result has, and the phases' costs.
void add_header(Layout& layout, std::string_view command, const std::vector<Phase>& phases);

void add_coefficients(Layout& layout, const Coefficients& coefficients);
/// The settings of self-expression, and the fitted preprocessing.
void add_self_expression(Layout& layout, const Coefficients& coefficients);
void add_identity(Layout& layout, std::uint64_t input_identity);
void add_assignment(Layout& layout, const Assignment& assignment);
/// Includes the assignment, but not the coefficients.
void add_clustering(Layout& layout, const Clustering& clustering);
void add_options(Layout& layout, const SolveOptions& options);
void add_options(Layout& layout, const ClusterOptions& options);
void add_options(Layout& layout, const RegressOptions& options);
/// The map of a cube, or the shape of stacked images.
void add_geometry(Layout& layout, const PointSource& source, const std::vector<Id>& labels);
void add_truth(Layout& layout, const Truth& truth);

}  // namespace ensc
