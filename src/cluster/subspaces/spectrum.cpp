#include "cluster/subspaces/spectrum.hpp"

#include "base/sampling.hpp"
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
  if (atoms.is_sparse()) return atoms.dimension;
  const auto find = [&] {
    if (const Index span = span_of(rows_of(atoms, spread_sample(ids, kAmpleSpan)));
        span == atoms.dimension || std::ssize(ids) <= kAmpleSpan)
      return span;
    // A sample may miss a rare class, but random sums of all points do not.
    Matrix sums = Matrix::Zero(kAmpleSpan, atoms.dimension);
    for (Index i = 0; i < std::ssize(ids); ++i) {
      const double weight = Random(0, i).centred();
      atoms.subtract(ids.subspan(i, 1), &weight, sums.row(i % kAmpleSpan).data());
    }
    return span_of(sums);
  };
  return comm.compute_each<Index>(1, [&](Index) { return std::vector{find()}; })[0][0];
}

double noise_edge(double total, Index points, Index dimensions) {
  const auto width = static_cast<double>(dimensions);
  return total / width * std::pow(1 + std::sqrt(width / static_cast<double>(points)), 2);
}

}  // namespace ensc
