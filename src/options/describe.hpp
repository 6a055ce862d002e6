#pragma once

#include "ensc/options.hpp"

// Models in a few words, for logs and summaries.
namespace ensc {

std::string describe(const Model& model, bool self_expression = true);
std::string describe(const RegressOptions& options);

}  // namespace ensc
