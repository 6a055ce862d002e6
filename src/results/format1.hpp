#pragma once

#include "kernels/atoms.hpp"
#include "parallel/communicator.hpp"
#include "results/stored_model.hpp"

// All that is done only for results and checkpoints of format 1. Fields that they merely lack are absent or
// default.
namespace ensc::format1 {

/// Its fit took a constant feature for a gap. The subspaces are kept if they told nearly all the model's points
/// apart, and are otherwise cut to the dimension that groups without a gap share.
Subspaces comparable_subspaces(const ResultStore& result, const Subspaces& subspaces);

/// Collective. Its model holds no points, so each target takes the nearest subspace.
void predict(const Communicator& comm, const Subspaces& subspaces, const Atoms& targets, Assignment& assignment);

/// The key of the job that a checkpoint's manifest names, or nothing if it is no whole manifest of this format.
std::optional<std::string> journal_key_in(const std::string& manifest);

}  // namespace ensc::format1
