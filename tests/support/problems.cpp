#include "support/problems.hpp"

#include "base/sampling.hpp"
#include "parallel/partition.hpp"
#include "points/held/order.hpp"

namespace ensc::test {

Matrix normal_rows(Index rows, Index columns, std::uint64_t seed) {
  Random random(seed, 12345);
  Matrix matrix(rows, columns);
  for (Index i = 0; i < matrix.size(); ++i) matrix.data()[i] = random.normal();
  return matrix;
}

Matrix unit_rows(Matrix rows) {
  for (Index i = 0; i < rows.rows(); ++i) rows.row(i).normalize();
  return rows;
}

Matrix image_like(Index rows, Index columns, double size, double decay) {
  Matrix values = normal_rows(rows, columns, 7);
  for (Index k = 0; k < columns; ++k) values.col(k) *= size / std::pow(k + 1, decay);
  return unit_rows(values.array() + 1);
}

Generated subspaces(Index count, Index dimension, Index features, Index size, double noise, std::uint64_t seed) {
  return generate({GenerateOptions::Kind::linear, count, dimension, features, size, noise, seed},
                  {0, count * size});
}

Matrix dense(const SparseRows& rows, Index columns) {
  Matrix matrix = Matrix::Zero(rows.rows(), columns);
  for (Index i = 0; i < rows.rows(); ++i) {
    for (Index entry = rows.offsets[i]; entry < rows.offsets[i + 1]; ++entry)
      matrix(i, rows.indices[entry]) = rows.values[entry];
  }
  return matrix;
}

Vector dense(const Solution& solution, Index atoms) {
  Vector coefficients = Vector::Zero(atoms);
  for (std::size_t i = 0; i < solution.atoms.size(); ++i) coefficients[solution.atoms[i]] = solution.values[i];
  return coefficients;
}

Matrix gathered(const Communicator& comm, const Matrix& own) {
  const std::vector<double> all = comm.gather(std::vector(own.data(), own.data() + own.size()));
  return Eigen::Map<const Matrix>(all.data(), std::ssize(all) / own.cols(), own.cols());
}

Model fixed_gamma(Weights weights) {
  Model model;
  model.lambda = weights.lambda;
  model.gamma = weights.gamma;
  return model;
}

double objective(const Matrix& atoms, const Vector& target, const Vector& coefficients, Weights weights) {
  return weights.lambda * coefficients.lpNorm<1>() + (1 - weights.lambda) / 2 * coefficients.squaredNorm() +
         weights.gamma / 2 * (target - atoms.transpose() * coefficients).squaredNorm();
}

double violation(const Matrix& atoms, const Vector& target, const Vector& coefficients, Weights weights,
                 const std::vector<bool>& barred) {
  if (!coefficients.allFinite()) return HUGE_VAL;
  const Vector pulls = atoms * (weights.gamma * (target - atoms.transpose() * coefficients));
  double worst = 0;
  for (Index i = 0; i < pulls.size(); ++i) {
    const double c = coefficients[i];
    if (!barred.empty() && barred[i]) {
      if (c != 0) return HUGE_VAL;
    } else {
      worst = std::max(worst,
                       c == 0 ? std::abs(pulls[i]) - weights.lambda
                              : std::abs(pulls[i] - (1 - weights.lambda) * c - std::copysign(weights.lambda, c)));
    }
  }
  return worst;
}

double worst_violation(const Matrix& points, const Coefficients& result) {
  const Matrix units = unit_rows(points);
  const Matrix coefficients = dense(result.rows, points.rows());
  std::vector<bool> barred(points.rows());
  for (Index j = 0; j < points.rows(); ++j) barred[j] = result.same_as[j] != j;
  double worst = 0;
  for (Index j = 0; j < points.rows(); ++j) {
    if (barred[j]) continue;
    barred[j] = true;
    const Vector products = units * units.row(j).transpose();
    double nearest = 0;
    for (Index i = 0; i < points.rows(); ++i) nearest = std::max(nearest, barred[i] ? 0 : std::abs(products[i]));
    const double gamma = nearest < 1e-12      ? 0
                         : result.model.gamma ? *result.model.gamma
                                              : *result.model.alpha * result.model.l1_ratio() / nearest;
    EXPECT_NEAR(result.gamma[j], gamma, 1e-9 * gamma) << "point " << j;
    worst = std::max(worst,
                     violation(units, units.row(j), coefficients.row(j), {result.model.l1_ratio(), gamma}, barred));
    barred[j] = false;
  }
  return worst;
}

Vector regress_one(const Matrix& atoms, const Vector& target, const RegressOptions& options) {
  return dense(regress(MPI_COMM_SELF, atoms, target.transpose(), options).rows, atoms.rows()).transpose();
}

Vector elastic_net(const Matrix& atoms, const Vector& target, Weights weights) {
  return regress_one(atoms, target, {fixed_gamma(weights)});
}

Packed::Packed(Matrix values)
    : rows(std::move(values)),
      scales(rows.rows(), 1),
      atoms{rows.data(), Stored::float64, rows.rows(),
            rows.cols(), scales.data(),   rows.rowwise().norm().maxCoeff()},
      ids(first_ids(rows.rows())) {
  const Communicator self(MPI_COMM_SELF);
  NodeTeam team(self);
  order_by_direction(atoms, ids, team);
  screen.emplace(atoms, ids, team);
  table = GramTable(atoms, team);
  low_rank = LowRankPart(atoms, team);
}

SparseRows own_rows(const Communicator& comm, const Matrix& matrix) {
  const Range mine = Partition(comm, matrix.rows()).mine();
  SparseRows rows;
  for (Index i = mine.begin; i < mine.end; ++i) {
    for (Id j = 0; j < matrix.cols(); ++j) {
      if (matrix(i, j) != 0) rows.add(j, matrix(i, j));
    }
    rows.end_row();
  }
  return rows;
}

std::string error_of(Failure failure, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    EXPECT_EQ(error.failure(), failure) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return "";
}

}  // namespace ensc::test
