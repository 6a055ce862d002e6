#pragma once

#include "ensc/options.hpp"

namespace ensc {

/// Ridge regression needs no search.
inline bool has_closed_form(const Model& model) { return model.method == Method::elastic_net && model.lambda == 0; }

/// Without clusters to judge by, alpha cannot be chosen.
inline Model with_default_alpha(Model model) {
  constexpr double usual = 50;
  if (model.method == Method::elastic_net && !model.gamma && !model.alpha) model.alpha = usual;
  return model;
}

}  // namespace ensc
