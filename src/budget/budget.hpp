#pragma once

#include "comm/memory.hpp"

// What each part of a job will allocate. A job adds up its parts, and require_memory() checks the sum before the
// work.
namespace ensc::budget {

/// Points held in a type of so many bytes, and their scales.
MemoryNeed dictionary(Index points, Index dimension, Index value_bytes);
/// Sparse points, and their entries on the way there.
MemoryNeed sparse_dictionary(const Communicator& comm, Index points, Index nonzeros);
/// Finding so many principal axes of a streamed source.
MemoryNeed projection(const Communicator& comm, Index points, Index features, Index axes);
/// Finding the copies.
MemoryNeed census(Index points);
MemoryNeed screen(Index atoms, Index dimension);
/// The table of products, and the screen of dense atoms.
MemoryNeed index(Index atoms, Index dimension, bool sparse);

/// The cells of points that take so many bytes with their codes, and a dictionary for each thread.
MemoryNeed local_search(const Communicator& comm, Index points, Index bytes);

/// For the elastic net it is a guess: supports are not known before the solve.
double expected_support(const Model& model, Index atoms, Index dimension);
/// Solutions at their peak, while they are collected.
MemoryNeed coefficients(const Communicator& comm, Index rows, double support);
/// Solutions that are kept beside those.
MemoryNeed kept_coefficients(const Communicator& comm, Index rows, double support);
/// The workers, and coefficients with the expected support.
MemoryNeed solver(const Communicator& comm, const Model& model, Index atoms, Index dimension, Index targets);

/// A graph, and the eigensolver's blocks.
MemoryNeed graph_cut(const Communicator& comm, Index points, Index eigenvectors);
/// A label and a few figures for each point, on every rank.
MemoryNeed labels(Index points);
MemoryNeed generated(Index own_rows, Index dimension, Index features);

}  // namespace ensc::budget
