#pragma once

#include "solve/orgen/feed.hpp"
#include "solve/orgen/tuned_policy.hpp"

namespace ensc {

Feed::Take taken_in_turn(std::vector<Task> tasks);

/// Solves tasks on the calling thread. The solutions come in order of slot.
std::vector<Solution> solve_here(const BatchSolver& solver, std::vector<Task> tasks);

/// The solver for the problem's model. Its targets move together, so that each search is one matrix product.
BatchSolver pursuit_solver(const Problem& problem, const PolicyMaker& make_policy = make_tuned_policy);

}  // namespace ensc
