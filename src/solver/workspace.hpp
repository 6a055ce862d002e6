#pragma once

#include "solver/gram.hpp"
#include "solver/shortlist.hpp"
#include "solver/support_factor.hpp"

namespace ensc {

/// The memory that one worker lends to each target in turn, for one step of its solve. Nothing in it outlasts that
/// step.
struct Workspace {
  explicit Workspace(const Atoms& atoms) : shortlist(atoms) {}

  Shortlist::Memory shortlist;
  GramMatrix gram;
  SmallMemory small;
  std::vector<char> was_out;  // of the support, for each atom of the active set
  Vector last_residual;
};

}  // namespace ensc
