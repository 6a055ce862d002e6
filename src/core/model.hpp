#pragma once

#include <array>

#include "ensc/options.hpp"

namespace ensc {

inline constexpr std::array kTransformNames{"none", "log-counts", "tfidf", "standardize"};
inline constexpr std::array kSubsolverNames{"feature-sign", "lars", "gpsr"};
inline std::string name_of(Transform transform) { return kTransformNames.at(static_cast<std::size_t>(transform)); }
inline std::string name_of(Subsolver subsolver) { return kSubsolverNames.at(static_cast<std::size_t>(subsolver)); }

/// Ridge regression needs no search.
inline bool has_closed_form(const Model& model) { return model.method == Method::elastic_net && model.lambda == 0; }

/// Without clusters to judge by, alpha cannot be chosen.
inline Model with_default_alpha(Model model) {
  constexpr double usual = 50;
  if (model.method == Method::elastic_net && !model.gamma && !model.alpha) model.alpha = usual;
  return model;
}

}  // namespace ensc
