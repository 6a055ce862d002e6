#pragma once

#include "solve/orgen/batch.hpp"

namespace ensc {

/// Collective. Solutions in closed form, c = K b: ridge regression, or without a gamma the pseudo-inverse.
///
/// For self-expression it is LSR with a zero diagonal. Rows are computed in blocks, and keep their `nonzeros`
/// largest entries; the residual is that of the whole row.
BatchSolver closed_form_solver(const Atoms& atoms, std::span<const Id> ids, std::optional<Atoms> targets,
                               const Model& model, Team& team);

}  // namespace ensc
