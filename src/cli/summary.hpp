#pragma once

#include "cli/run.hpp"
#include "ensc/evaluation.hpp"

// The lines that end a run.
namespace ensc::cli {

void say_field(Console& console, std::string_view name, std::string_view value);
void say_coefficients(Console& console, const Coefficients& coefficients, std::string_view settings);
void say_missing(Console& console, Index points);
/// Cluster sizes, and scores if labels are known.
void say_labels(Run& run, const Assignment& assignment, Index clusters, const std::optional<Truth>& truth);
void say_trust(Console& console, const Clustering& clustering);
void say_scores(Console& console, const Scores& scores);
/// The phases' times, and where the result is.
void say_ending(Run& run, const std::vector<Phase>& phases);

}  // namespace ensc::cli
