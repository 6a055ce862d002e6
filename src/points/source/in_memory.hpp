#pragma once

#include "ensc/points.hpp"
#include "ensc/source.hpp"

namespace ensc {

/// Points in memory, which must outlive the source.
std::unique_ptr<PointSource> source_of(const PointsView& points, std::string name);
std::unique_ptr<PointSource> source_of(const SparseRows& points, Index features, std::string name);

/// Pieces are runs of lines. It checks the structure as it reads.
std::unique_ptr<PointSource> source_of(SparseLines lines, Index points, Index features, std::string name);

[[noreturn]] void refuse_malformed_sparse(const std::string& name, const std::string& fault);

}  // namespace ensc
