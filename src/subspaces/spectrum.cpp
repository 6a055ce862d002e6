#include "subspaces/spectrum.hpp"

#include "core/sampling.hpp"
#include "kernels/products.hpp"

namespace ensc {
namespace {

/// Past this many dimensions, no rule depends on how many more the data spans.
constexpr Index kAmpleSpan = 96;

}  // namespace

Index span_of(const Matrix& rows) {
  const Matrix few = rows(spread_sample(first_ids(rows.rows()), kAmpleSpan), Eigen::indexing::all);
  const Vector energies = symmetric_eigenpairs(row_products(few, few)).values;
  const Index rank = (energies.array() > kRounding * energies[0]).count();
  return rank < few.rows() ? rank : rows.cols();
}

Index span_of(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids) {
  return static_cast<Index>(comm.max(static_cast<double>(span_of(rows_of(atoms, spread_sample(ids, kAmpleSpan))))));
}

double noise_edge(double total, Index points, Index dimensions) {
  const auto width = static_cast<double>(dimensions);
  return total / width * std::pow(1 + std::sqrt(width / static_cast<double>(points)), 2);
}

}  // namespace ensc
