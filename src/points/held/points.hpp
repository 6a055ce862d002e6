#pragma once

#include "base/team.hpp"
#include "ensc/results.hpp"
#include "ensc/source.hpp"
#include "kernels/atoms.hpp"
#include "parallel/memory.hpp"

namespace ensc {

/// Points held once per node, in the narrowest type that loses nothing. They are sparse if their values are,
/// whatever the form of their source.
struct Points {
  Atoms atoms;
  std::shared_ptr<void> values;
  SharedArray<Index> offsets;
  SharedArray<Id> features;
  SharedArray<double> scales;   ///< 0 for a zero point
  SharedArray<double> lengths;  ///< before they were scaled
  std::vector<Id> missing;      ///< the points that have no value in any feature, which are held as zero
  std::uint64_t identity = 0;
  MemoryNeed need;  ///< the memory of the whole job
  Preprocessing preprocessing;
  /// Names the steps that changed the points and that no option shows, since saved solutions depend on them too.
  std::string variant;
};

/// What the rest of a job will take, if its points are held sparsely or not.
using LaterNeed = std::function<MemoryNeed(bool sparse)>;
inline LaterNeed in_any_form(MemoryNeed need) {
  return [need](bool /*sparse*/) { return need; };
}

struct LoadOptions {
  bool spare_column = false;  ///< hold float64, with one more feature for the caller to fill
  LaterNeed later_need;
  std::string_view remedy;  ///< the advice if memory is short
};

/// Collective. The ranks and threads share the reading, and nodes exchange their shares. It is read again if the
/// first piece suggested too narrow a type, or the wrong form. The atoms are usable after set_scales().
Points hold_points(const Communicator& comm, const PointSource& source, const LoadOptions& options);

/// Collective. Gives the atoms unit length, or their own.
void set_scales(const Communicator& comm, Points& points, bool unit_length);

std::string_view name_of(Stored type);

}  // namespace ensc
