#pragma once

#include "ensc/types.hpp"
#include "kernels/atoms.hpp"

namespace ensc {

/// A compact copy of some atoms, numbered anew in the same order. Sparse ones keep only the features that they use.
class Excerpt {
 public:
  Excerpt(const Atoms& whole, std::vector<Id> ids);
  Excerpt(const Excerpt&) = delete;
  Excerpt& operator=(const Excerpt&) = delete;

  [[nodiscard]] const Atoms& atoms() const { return atoms_; }
  /// An atom's number in the whole dictionary.
  [[nodiscard]] Id outer(Id inner) const { return ids_[inner]; }
  /// The reverse, or -1.
  [[nodiscard]] Id inner(Id outer) const;

 private:
  void copy_features(const Atoms& whole);

  Atoms atoms_;
  std::vector<Id> ids_;  // ascending
  std::vector<std::byte> values_;
  std::vector<double> scales_;
  std::vector<Index> offsets_;
  std::vector<Id> features_;
};

}  // namespace ensc
