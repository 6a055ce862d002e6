#pragma once

#include "solve/orgen/batch.hpp"

// The penalty sum |c_i|^p, or max |c_i| for infinite p, with gamma/2 |b - A c|^2. Slot i must be target i.
namespace ensc {

/// Collective. For p > 1, by the proximal point method with semismooth Newton steps on the dual (Li, Sun and Toh,
/// 2018). The violation is the largest entry of the gradient, or for infinite p the duality gap.
BatchSolver convex_lp_solver(const Atoms& atoms, std::span<const Id> ids, const Atoms& targets, double p,
                             double gamma, Team& team);

/// For 0 < p < 1: a local solution, by reweighted l1 from the LASSO's, which `lasso` must describe.
/// The violation is the largest entry of the gradient on the support.
BatchSolver concave_lp_solver(const Problem& lasso, double p);

}  // namespace ensc
