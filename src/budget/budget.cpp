#include "budget/budget.hpp"

#include "core/model.hpp"
#include "core/tuning.hpp"

namespace ensc::budget {
namespace {

double real(Index count) { return static_cast<double>(count); }

constexpr double kDouble = sizeof(double);
constexpr double kEntry = sizeof(double) + sizeof(Id);
/// A solution's facts, its two vectors, and their places in the result.
constexpr double kSolution = 200;

}  // namespace

MemoryNeed dictionary(Index points, Index dimension, Index value_bytes) {
  return {real(points) * (real(dimension) * real(value_bytes) + kDouble), 0};
}

MemoryNeed sparse_dictionary(const Communicator& comm, Index points, Index nonzeros) {
  constexpr double in_transit = 32;
  return {2 * kDouble * real(points) + kEntry * real(nonzeros), in_transit * real(nonzeros) / comm.size()};
}

MemoryNeed projection(const Communicator& comm, Index points, Index features, Index axes) {
  constexpr Index spare_axes = 18;
  constexpr double copies = 4;
  constexpr double piece_and_products = 1e8;
  return {0, copies * kDouble * real(points + features) * real(axes + spare_axes) +
                 piece_and_products * comm.threads()};
}

MemoryNeed census(Index points) {
  constexpr double keys_buckets_and_slots = 60;
  return {keys_buckets_and_slots * real(points), 0};
}

MemoryNeed screen(Index atoms, Index dimension) {
  constexpr double codes_and_cones = 1.07;                                        // per value
  constexpr double facts = 64;                                                    // per atom
  const double axes_and_their_sample = 3000 + std::min(real(atoms) / 5, 7700.0);  // per dimension
  return {real(atoms) * (codes_and_cones * real(dimension) + facts) + real(dimension) * axes_and_their_sample, 0};
}

MemoryNeed index(Index atoms, Index dimension, bool sparse) {
  const MemoryNeed table{kDouble * real(atoms) *
                             real(tuning::kLowRankAxes + (tuning::tabulates(atoms, dimension, sparse) ? atoms : 0)),
                         0};
  const MemoryNeed rounded{2 * real(std::min(atoms * dimension, tuning::kMostRoundedValues)), 0};
  return sparse ? table : table + rounded + screen(atoms, dimension);
}

MemoryNeed local_search(const Communicator& comm, Index points, Index bytes) {
  constexpr double near_cells_and_guests = 24 * tuning::kCellsPerAtom;
  const double dictionary = real(bytes) / real(points) * (tuning::kNearAtoms + tuning::kFarAtoms);
  return {near_cells_and_guests * real(points), dictionary * comm.threads()};
}

double expected_support(const Model& model, Index atoms, Index dimension) {
  constexpr Index usual = 60;
  const bool fixed = has_closed_form(model) || model.method == Method::omp;
  return real(std::min<Index>(atoms, fixed ? model.nonzeros : std::min(2 * dimension, usual)));
}

MemoryNeed kept_coefficients(const Communicator& comm, Index rows, double support) {
  return {0, real(rows) / comm.size() * (kSolution / 2 + kEntry * support)};
}

MemoryNeed coefficients(const Communicator& comm, Index rows, double support) {
  constexpr double growth = 2;  // of the buffers that rows travel in
  return {0, real(rows) / comm.size() * (kSolution + (2 * kEntry + growth) * support)};
}

MemoryNeed solver(const Communicator& comm, const Model& model, Index atoms, Index dimension, Index targets) {
  const double width = real(dimension);
  const double per_target = 15e3 + 46 * width + real(atoms) / 16;  // hits, five vectors and codes, and peaks
  const double workspace = 12e6 + 3000 * width;
  const double per_thread =
      workspace + real(std::min(targets, tuning::most_in_flight(atoms, dimension))) * per_target;
  constexpr double program = 20e6;
  MemoryNeed need = census(atoms) + coefficients(comm, targets, expected_support(model, atoms, dimension));
  need.per_rank += program + per_thread * comm.threads();
  constexpr double factor_copies = 6;
  if (has_closed_form(model)) return need + MemoryNeed{kDouble * width * (factor_copies * real(atoms) + width), 0};
  return need;
}

MemoryNeed graph_cut(const Communicator& comm, Index points, Index eigenvectors) {
  constexpr double on_every_rank = 80;  // labels, components, levels and confidence
  constexpr double edges = 1400;        // of three graphs, and the labels of the candidates
  constexpr double per_column = 36;     // two blocks, and two embeddings
  constexpr Index spare_columns = 8;
  return {0,
          real(points) * (on_every_rank + (edges + per_column * real(eigenvectors + spare_columns)) / comm.size())};
}

MemoryNeed labels(Index points) { return {0, kSolution * real(points)}; }

MemoryNeed generated(Index own_rows, Index dimension, Index features) {
  constexpr Index basis_copies = 4;
  return {0, kDouble * real(own_rows + basis_copies * dimension) * real(features + 1)};
}

}  // namespace ensc::budget
