#pragma once

#include "ensc/options.hpp"
#include "solve/local/neighbourhoods.hpp"
#include "solve/orgen/feed.hpp"

namespace ensc {

/// Solves each point exactly over the dictionary of its cell, which is indexed anew for each run of tasks from one
/// cell. The tasks' slots are turns. It must not outlive the neighbourhoods.
BatchSolver local_solver(const Neighbourhoods& neighbourhoods, const Model& model);

}  // namespace ensc
