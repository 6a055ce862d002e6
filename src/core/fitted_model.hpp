#pragma once

#include <memory>

#include "core/point_source.hpp"
#include "ensc/results.hpp"

namespace ensc {

/// What prediction needs of a clustering.
struct FittedModel {
  Preprocessing preprocessing;
  Model model;
  Subspaces subspaces;
  std::unique_ptr<PointSource> exemplars;  ///< null in a result of format 1
  std::vector<Id> exemplar_labels;
  std::vector<float> exemplar_confidence;

  // For a model without exemplars.
  Index points = 0;
  double share_nearest = 0;  ///< of its points, that lie nearer to their own subspace than to any other
};

}  // namespace ensc
