#pragma once

#include "io/output/output_path.hpp"
#include "results/layout.hpp"

namespace ensc {

/// Collective. Fills the output's temporary file, as HDF5.
///
/// Rank 0 lays the file out with contiguous datasets, and each rank then writes its rows at their offsets. MPI-IO
/// would do no more, and it fails on 2 GiB at once, on long paths and on paths with a colon. As MPI-IO requires of
/// several writers, each step is flushed, and waited for by all ranks, before the next begins.
void write_file(const Layout& layout, const OutputPath& output);

}  // namespace ensc
