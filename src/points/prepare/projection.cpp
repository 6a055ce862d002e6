#include "points/prepare/projection.hpp"

#include <mutex>
#include <numeric>

#include "base/sparse.hpp"
#include "kernels/products.hpp"
#include "kernels/sparse.hpp"
#include "points/source/missing.hpp"
#include "points/source/survey.hpp"

namespace ensc {
namespace {

constexpr int kPowerIterations = 4;
constexpr Index kSpareAxes = 10;
constexpr int kExponentBias = 1100;

/// Multiplies each value by factor(its point).
template <class Factor>
void scale_points(Piece& piece, Factor factor) {
  for (Index i = 0; i < piece.dense.rows(); ++i) piece.dense.row(i) *= factor(piece.points.begin + i);
  double* value = piece.sparse.values.data();
  if (piece.form != Piece::Form::dense)
    piece.for_each_entry([&](Index point, Index, double) { *value++ *= factor(point); });
}

void add_sparse_product(const SparseRows& left, const ConstView<double>& right, Index first_row, FixedSum& sum) {
  constexpr Index band = 256;
  for (Index first = 0; first < left.rows(); first += band) {
    const Index rows = std::min(band, left.rows() - first);
    if (left.offsets[first] == left.offsets[first + rows]) continue;
    Matrix terms = Matrix::Zero(rows, right.cols());
    kernels::sparse_step({&left.offsets[first], left.indices.data(), left.values.data()}, block_of(right),
                         terms.data(), {}, block_of(terms));
    sum.add(terms, first_row + first);
  }
}

}  // namespace

Projector::Projector(const Communicator& comm, const PointSource& source, Index width)
    : comm_(comm), source_(source) {
  require_supported_shape(source);
  constexpr double copies = 4;
  constexpr double piece_and_products = 1e8;
  const double values =
      real(source.points() + source.features()) * real(width + kSpareAxes + kernels::kSparseWidthStep);
  require_memory(comm, {0, copies * kDoubleBytes * values + piece_and_products * comm.threads()},
                 "use a smaller `reduce`, or fewer ranks per node with more `threads`");
  std::vector<Index> peaks(source.points());  // biased exponents
  MissingValues missing(source);
  std::mutex mutex;
  std::uint64_t hash = 0;
  comm.share(source.pieces(), [&](Index number) {
    const Piece piece = source.read(number);
    const Survey found = survey(source, piece);
    if (found.has_missing) missing.count(piece);
    const std::lock_guard lock(mutex);
    hash += found.hash;
    piece.for_each_entry([&](Index point, Index, double value) {
      if (std::abs(value) > 0) peaks[point] = std::max<Index>(peaks[point], std::ilogb(value) + kExponentBias);
    });
  });
  missing_ = missing.points(comm);
  comm.max(peaks);
  identity_ = identity_of(comm, source, hash);
  for (const Index peak : peaks) exponents_.push_back(std::max(static_cast<int>(peak) - kExponentBias, -1000));

  FixedSum squares(source.points(), 1, 4.0 * static_cast<double>(source.features()));
  comm.share(source.pieces(), [&](Index number) {
    Piece piece = read(number);
    scale_points(piece, [&](Index point) { return std::scalbn(1.0, -exponents_[point]); });
    Matrix terms = Matrix::Zero(piece.points.size(), 1);
    piece.for_each_entry(
        [&](Index point, Index, double value) { terms(point - piece.points.begin) += value * value; });
    squares.add(terms, piece.points.begin);
  });
  lengths_ = comm.total(squares).cwiseSqrt();
}

Piece Projector::read(Index number) const {
  Piece piece = source_.read(number);
  if (!missing_.empty()) clear_missing(piece);
  return piece;
}

Matrix Projector::multiply(const Matrix& right, bool transpose, double bound) const {
  Vector inverse(lengths_.size());
  for (Index i = 0; i < inverse.size(); ++i)
    inverse[i] = lengths_[i] > 0 ? std::scalbn(1 / lengths_[i], -exponents_[i]) : 0;
  FixedSum sum(transpose ? source_.features() : source_.points(), right.cols(), bound);
  comm_.share(source_.pieces(), [&](Index number) {
    Piece piece = read(number);
    scale_points(piece, [&](Index point) { return inverse[point]; });
    const Range inner = transpose ? piece.points : piece.features;
    const Range outer = transpose ? piece.features : piece.points;
    const auto factor = right.middleRows(inner.begin, inner.size());
    if (piece.form == Piece::Form::dense) {
      sum.add(transpose ? column_products(piece.dense, factor) : product(piece.dense, factor), outer.begin);
    } else if (transpose == (piece.form == Piece::Form::sparse_by_feature)) {
      add_sparse_product(piece.sparse, factor, outer.begin, sum);
    } else {
      add_sparse_product(transposed(piece.sparse, outer.size()), factor, outer.begin, sum);
    }
  });
  return comm_.total(sum);
}

Matrix Projector::project(const Matrix& axes, bool by_direction) const {
  Matrix padded = Matrix::Zero(axes.rows(), round_up(axes.cols(), kernels::kSparseWidthStep));
  padded.leftCols(axes.cols()) = axes;
  Matrix points = multiply(padded, false, 2).leftCols(axes.cols());
  comm_.together([&] { source_.require_unchanged(); });
  for (Index i = 0; i < points.rows(); ++i) {
    // A point at right angles to the axes leaves only rounding, which must not pass for a direction.
    points.row(i) *= points.row(i).norm() < 1e-9 ? 0 : by_direction ? 1 : std::scalbn(lengths_[i], exponents_[i]);
  }
  return points;
}

Matrix Projector::principal_axes(Index count, bool by_direction, std::uint64_t seed) const {
  Vector weights = Vector::Ones(lengths_.size());
  if (!by_direction) {
    const int largest = *std::ranges::max_element(exponents_);
    for (Index i = 0; i < weights.size(); ++i) weights[i] = std::scalbn(lengths_[i], exponents_[i] - largest);
    weights /= std::max(weights.maxCoeff(), 1e-300);
  }
  const Index width = std::min(round_up(count + kSpareAxes, kernels::kSparseWidthStep), source_.features());
  Matrix basis = Matrix::Zero(source_.features(), round_up(width, kernels::kSparseWidthStep));
  basis.leftCols(width) = orthonormalized(random_matrix(source_.features(), width, Random(seed)));
  const auto weighted_coordinates = [&](Matrix& columns) {
    comm_.adopt_root(columns);
    Matrix along = multiply(columns, false, 2);
    along.array().colwise() *= weights.array();
    return along;
  };
  basis = iterate_subspace(std::move(basis), width, kPowerIterations, [&](Matrix& columns) {
    Matrix along = weighted_coordinates(columns);
    along.array().colwise() *= weights.array();
    return multiply(along, true, 2.0 * static_cast<double>(source_.points()));
  });
  const Matrix along = weighted_coordinates(basis);
  const auto used = along.leftCols(width);
  Matrix axes =
      product(basis.leftCols(width), symmetric_eigenpairs(column_products(used, used)).vectors.leftCols(count));
  comm_.adopt_root(axes);
  return axes;
}

}  // namespace ensc
