#pragma once

#include "budget/budget.hpp"
#include "core/point_source.hpp"
#include "core/team.hpp"
#include "kernels/atoms.hpp"

namespace ensc {

/// Points held once per node, in the narrowest type that loses nothing. They are sparse if their values are,
/// whatever the form of their source.
struct Dictionary {
  Atoms atoms;
  std::shared_ptr<void> values;
  SharedArray<Index> offsets;
  SharedArray<Id> features;
  SharedArray<double> scales;  ///< 0 for a zero point
  std::vector<Id> missing;     ///< the points that have no value in any feature, which are held as zero
  std::uint64_t identity = 0;
  MemoryNeed need;  ///< of the whole job
};

struct LoadOptions {
  bool spare_column = false;  ///< hold float64, with one more feature for the caller to fill
  MemoryNeed other_need;      ///< what the rest of the job will take
  std::string_view remedy;    ///< for lack of memory
  bool is_searched = true;    ///< so that it needs room for an index
};

/// Collective. The ranks and threads share the reading, and nodes exchange their shares. It is read again if the
/// first piece suggested too narrow a type, or the wrong form. The atoms are usable after set_scales().
Dictionary load_dictionary(const Communicator& comm, const PointSource& source, const LoadOptions& options);

/// Collective. Gives the atoms unit length, or their own.
void set_scales(const Communicator& comm, Dictionary& dictionary, bool unit_length);

std::string_view name_of(Stored type);

}  // namespace ensc
