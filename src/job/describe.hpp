#pragma once

#include "ensc/options.hpp"

// Each describes the settings that decide an answer, for logs and to tie a checkpoint to its job.
namespace ensc {

std::string describe(const Model& model, bool self_expression = true);
std::string describe(const SolveOptions& options);
std::string describe(const ClusterOptions& options);
/// Everything that ranks must agree on.
inline std::string all_settings(const ClusterOptions& options) {
  return describe(options) + (options.may_raise_lambda ? "" : ", fixed lambda");
}

}  // namespace ensc
