#pragma once

#include "ensc/results.hpp"

// The fields that are both written and read back, each with its one path. A visitor gets the path and the member.
namespace ensc {

/// This rank's share of the values that each target has.
void for_each_target_field(auto& coefficients, auto visit) {
  visit("/points/gamma", coefficients.gamma);
  visit("/points/violation", coefficients.violation);
  visit("/points/residual", coefficients.residual);
  visit("/points/rounds", coefficients.rounds);
}

/// An empty one is not stored.
void for_each_preprocessing_field(auto& preprocessing, auto visit) {
  visit("/preprocessing/features", preprocessing.prepared.kept);
  visit("/preprocessing/offsets", preprocessing.prepared.offsets);
  visit("/preprocessing/factors", preprocessing.prepared.factors);
  visit("/preprocessing/projection", preprocessing.projection);
  visit("/preprocessing/mean", preprocessing.mean);
  visit("/names/features", preprocessing.feature_names);
}

void for_each_view_field(auto& view, auto visit) {
  visit("/view/weights", view.map.weights);
  visit("/view/axes", view.map.axes);
  visit("/view/centre", view.map.centre);
  visit("/view/exemplars", view.exemplars);
}

}  // namespace ensc
