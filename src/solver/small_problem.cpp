#include "solver/small_problem.hpp"

namespace ensc {

void SmallProblem::copy_row(Index i, double* row) const {
  if (implicit) {
    kernels::row_products(implicit->atoms.part(i, 0, 1, implicit->atoms.columns), implicit->atoms,
                          {row, 1, size(), size()});
    row[i] += implicit->ridge;
  } else {
    std::copy_n(hessian.row(i), size(), row);
  }
}

Vector SmallProblem::times(const Vector& coefficients) const {
  const auto rows = implicit ? implicit->atoms : hessian;
  Vector sum = Vector::Zero(rows.columns);
  kernels::multiply_add(1, {coefficients.data(), 0, 1}, rows, {sum.data(), 1, sum.size(), sum.size()});
  if (!implicit) return sum;
  Vector products(size());
  kernels::row_products({sum.data(), 1, sum.size(), sum.size()}, rows, {products.data(), 1, size(), size()});
  return products + implicit->ridge * coefficients;
}

}  // namespace ensc
