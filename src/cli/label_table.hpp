#pragma once

#include <span>
#include <string>

#include "ensc/types.hpp"

namespace ensc::cli {

/// CSV: a header, then each point's name, label and confidence. Without names, points go by their numbers.
/// Without confidence, that column is left out.
std::string label_table(std::span<const std::string> names, std::span<const Id> labels,
                        std::span<const double> confidence);

}  // namespace ensc::cli
