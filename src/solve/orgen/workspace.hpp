#pragma once

#include "solve/orgen/gram.hpp"
#include "solve/orgen/shortlist.hpp"
#include "solve/subsolvers/support_factor.hpp"

namespace ensc {

/// The memory that one worker lends to each target in turn, for one step of its solve. Nothing in it outlasts that
/// step.
struct Workspace {
  explicit Workspace(const Atoms& atoms) : shortlist(atoms) {}

  Shortlist::Memory shortlist;
  GramMatrix gram;
  SmallMemory small;
  std::vector<char> was_out;  // whether each atom of the active set lay outside the support
  Vector last_residual;
};

}  // namespace ensc
