#pragma once

#include "core/truth.hpp"
#include "ensc/results.hpp"
#include "io/writer.hpp"

// The layout of result files; docs/results.md describes it.
namespace ensc {

constexpr Index kResultFormat = 2;

/// Root attributes that every result has, and the phases' costs.
void add_header(Writer& writer, std::string_view command, const std::vector<Phase>& phases);

void add_coefficients(Writer& writer, const Coefficients& coefficients);
/// The settings of self-expression, and the fitted preprocessing.
void add_self_expression(Writer& writer, const Coefficients& coefficients);
void add_identity(Writer& writer, std::uint64_t input_identity);
void add_assignment(Writer& writer, const Assignment& assignment);
/// Includes the assignment, but not the coefficients.
void add_clustering(Writer& writer, const Clustering& clustering);
void add_truth(Writer& writer, const Truth& truth);

}  // namespace ensc
