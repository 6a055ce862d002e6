#pragma once

#include <algorithm>

#include "ensc/options.hpp"

// What follows from the options alone.
namespace ensc {

/// Ridge regression needs no search.
inline bool has_closed_form(const Model& model) { return model.method == Method::elastic_net && model.lambda == 0; }

/// Without clusters to judge by, alpha cannot be chosen.
inline Model with_default_alpha(Model model) {
  constexpr double usual = 50;
  if (model.method == Method::elastic_net && !model.gamma && !model.alpha) model.alpha = usual;
  return model;
}

/// The elastic net or OMP that serves a penalty, or starts it.
inline Model model_for(const RegressOptions& options) {
  Model model = options.model;
  model.method = options.penalty == Penalty::lp && options.p == 0 ? Method::omp : Method::elastic_net;
  if (options.penalty != Penalty::elastic_net)
    model.lambda = options.penalty == Penalty::lp && options.p <= 1 ? 1 : 0;
  if (options.penalty == Penalty::min_norm || model.method == Method::omp) model.gamma.reset();
  return model;
}

/// How many axes `reduce` keeps, or 0 if it leaves the features as they are.
inline Index reduced_width(Index reduce, Index points, Index features) {
  return reduce < features ? std::min(reduce, points) : 0;
}

}  // namespace ensc
