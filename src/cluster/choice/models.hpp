#pragma once

#include "cluster/views/rules.hpp"
#include "solve/solver.hpp"

// Choosing a solve's model by the rows of a sample. Collective.
namespace ensc {

/// Points that differ little all enter each other's rows, until the ridge, 1 - lambda, is as small as their
/// differences. This sets the least lambda that makes rows short, if any does.
Model with_short_rows(Solver& solver, Model model, Search search, const Rules& rules);

/// The model of the coefficients: what the options give, with any open alpha and lambda chosen.
Model choose_model(Solver& solver, const SolveOptions& options, const Rules& rules);

}  // namespace ensc
