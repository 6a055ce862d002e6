#include "cluster/spectral/eigensolver.hpp"

#include <cstring>
#include <numeric>

namespace ensc {
namespace {

/// How much one filter may favour eigenvalue 1. Its square must leave digits in a Gram matrix.
constexpr double kMostGain = 1e4;
constexpr Index kMostDegree = 400;
constexpr Index kBand = 256;
/// A filter in float32 leaves residuals of about a tenth of this.
constexpr double kLeastRoughResidual = 2e-6;
constexpr int kMostRoughFilters = 8;
/// Keeps the groups' columns independent of the components'.
constexpr double kGuessNoise = 1e-4;
constexpr double kBottom = -1.001;  // below the spectrum

using RowsView = Eigen::Map<Matrix, 0, Eigen::OuterStride<>>;

RowsView view(kernels::Block<double> block, Range rows, Index width) {
  return {block.row(rows.begin), rows.size(), width, Eigen::OuterStride<>(block.stride)};
}

}  // namespace

Eigensolver::Eigensolver(const Graph& graph, const Components& components, Index count, Index capacity,
                         std::uint64_t seed, std::span<const Id> groups)
    : graph_(graph), normalized_(graph.weights().values), capacity_(capacity) {
  const std::vector<double>& degrees = graph.degrees();
  const Index linked = std::reduce(components.sizes.begin(), components.sizes.begin() + count);
  const Index stride = round_up(capacity + std::max<Index>(1, capacity / 8), kernels::kSparseWidthStep);
  width_ = std::min(stride, linked);
  known_ = std::min(count, width_);
  capacity_ = std::min(capacity, width_);
  graph.comm().together([&] {
    for (Index i = 0; i < graph.own(); ++i) {
      for (Index entry = graph.weights().offsets[i]; entry < graph.weights().offsets[i + 1]; ++entry) {
        normalized_[entry] /= std::sqrt(degrees[i] * degrees[graph.local_columns()[entry]]);
      }
    }
    for (auto& memory : memory_) memory.resize(graph.own_and_ghosts() * stride + 8);
  });
  vectors_ = {cache_aligned(memory_[0].data()), graph.own_and_ghosts(), stride, stride};
  images_ = {cache_aligned(memory_[1].data()), graph.own_and_ghosts(), stride, stride};
  start(components, groups, seed);
}

/// Each component's own eigenvector, then random columns. Where there are spare ones, those take the groups.
void Eigensolver::start(const Components& components, std::span<const Id> groups, std::uint64_t seed) {
  const Communicator& comm = graph_.comm();
  const Partition& partition = graph_.partition();
  const auto vertices = static_cast<double>(partition.rows());
  FixedSum partial(1, known_,
                   vertices * comm.max(graph_.own() == 0 ? 1 : 1 + *std::ranges::max_element(graph_.degrees())));
  partition.for_blocks(comm, [&](Range rows) {
    Matrix volumes = Matrix::Zero(1, known_);
    for (Index i = rows.begin; i < rows.end; ++i) {
      if (const Id component = components.of[graph_.global(i)]; component < known_)
        volumes(component) += graph_.degrees()[i];
    }
    partial.add(volumes);
  });
  const Matrix volumes = comm.total(partial);
  const Index guessed =
      groups.empty() || known_ + std::ranges::max(groups) + 1 >= width_ ? 0 : std::ranges::max(groups) + 1;
  partition.for_blocks(comm, [&](Range rows) {
    for (Index i = rows.begin; i < rows.end; ++i) {
      if (graph_.degrees()[i] == 0) continue;
      if (const Id component = components.of[graph_.global(i)]; component < known_)
        vectors_(i, component) = std::sqrt(graph_.degrees()[i] / volumes(component));
      Random random(seed, graph_.global(i));
      for (Index j = known_; j < width_; ++j) vectors_(i, j) = random.centred() / std::sqrt(vertices);
      if (guessed == 0) continue;
      view(vectors_, {i, i + 1}, width_).middleCols(known_, guessed) *= kGuessNoise;
      if (const Id group = groups[graph_.global(i)]; group >= 0)
        vectors_(i, known_ + group) += std::sqrt(graph_.degrees()[i] / volumes.sum());
    }
  });
}

template <class T>
void Eigensolver::step(kernels::Block<T> from, kernels::Recurrence weights, kernels::Block<T> to) {
  if (++products_ % 16 == 0) graph_.comm().check_stop();
  graph_.fetch_ghosts(from.data, from.stride);
  parallel_for(graph_.comm().loop_threads(), divide_up(graph_.own(), kBand), [&](Index number) {
    const Range rows = block_range(number, kBand, graph_.own());
    const auto out = to.part(rows.begin, 0, rows.size(), to.columns);
    if constexpr (std::is_same_v<T, float>) {
      kernels::sparse_step(runs_[number], from, from.row(rows.begin), weights, out);
    } else {
      kernels::sparse_step(
          {&graph_.weights().offsets[rows.begin], graph_.local_columns().data(), normalized_.data()}, from,
          from.row(rows.begin), weights, out);
    }
  });
}

/// Applies the polynomial that is 1 at 1 and smallest on the unwanted end of the spectrum. `spare` must be finite.
template <class T>
void Eigensolver::filter(kernels::Block<T>& vectors, kernels::Block<T>& spare, Index most_degree) {
  // The cut stays clear of the wanted values even when the spare columns share one of them.
  const double last_wanted = values_[capacity_ - 1];
  const double cut = std::max(std::min(values_[width_ - 1], last_wanted - 0.02 * (1 - last_wanted) - 1e-9), -1.0);
  const double centre = (cut + kBottom) / 2;
  const double radius = (cut - kBottom) / 2;
  const double top = (1 - centre) / radius;
  const auto degree =
      std::clamp(static_cast<Index>(std::acosh(kMostGain) / std::acosh(top)), Index{1}, most_degree);
  double ratio = 1 / top;  // T_(n-1)(top) / T_n(top)
  step(vectors, {ratio / radius, -centre * ratio / radius, 0}, spare);
  for (Index n = 1; n < degree; ++n) {
    const double next = 1 / (2 * top - ratio);
    step(spare, {2 * next / radius, -2 * centre * next / radius, -ratio * next}, vectors);
    std::swap(vectors, spare);
    ratio = next;
  }
  std::swap(vectors, spare);
}

void Eigensolver::cut_into_runs() {
  constexpr Index length = kernels::SparseRun::kLength;
  const std::vector<Index>& offsets = graph_.weights().offsets;
  runs_.resize(divide_up(graph_.own(), kBand));
  graph_.comm().for_each(std::ssize(runs_), [&](Index number) {
    const Range rows = block_range(number, kBand, graph_.own());
    Index count = 0;
    for (Index i = rows.begin; i < rows.end; ++i) count += divide_up(offsets[i + 1] - offsets[i], length);
    runs_[number].reserve(count);
    for (Index i = rows.begin; i < rows.end; ++i) {
      for (Index first = offsets[i]; first < offsets[i + 1]; first += length) {
        kernels::SparseRun& run = runs_[number].emplace_back();
        run.row = static_cast<Id>(i - rows.begin);
        for (Index j = 0; j < length; ++j) {
          const Index entry = std::min(first + j, offsets[i + 1] - 1);
          run.indices[j] = graph_.local_columns()[entry];
          run.values[j] = static_cast<float>(normalized_[entry]) * static_cast<float>(entry == first + j);
        }
      }
    }
  });
}

/// The same in float32, which takes half the time.
void Eigensolver::filter_roughly(Index most_degree) {
  if (rough_filters_++ == 0) cut_into_runs();
  // Both blocks borrow the memory of the images, which is cleared each time it changes type.
  const auto clear_images = [&] { std::memset(images_.data, 0, sizeof(double) * images_.rows * images_.stride); };
  clear_images();
  // A filter would leave the known eigenvectors as they are.
  const Index first = std::min(known_, width_ - 1) / kernels::kSparseWidthStep * kernels::kSparseWidthStep;
  const Index columns = vectors_.columns - first;
  const Block unknown = vectors_.part(0, first, vectors_.rows, columns);
  kernels::Block<float> vectors{reinterpret_cast<float*>(images_.data), vectors_.rows, columns, columns};
  auto spare = vectors.part(vectors.rows, 0, vectors.rows, columns);
  const auto copy = [&](auto from, auto to) {
    graph_.partition().for_blocks(graph_.comm(), [&](Range rows) {
      for (Index i = rows.begin; i < rows.end; ++i) std::copy_n(from.row(i), columns, to.row(i));
    });
  };
  copy(unknown, vectors);
  filter(vectors, spare, most_degree);
  copy(vectors, unknown);
  clear_images();
}

void Eigensolver::rayleigh_ritz() {
  const Communicator& comm = graph_.comm();
  step(vectors_, {}, images_);
  FixedSum partial(2 * width_, width_, 2);
  graph_.partition().for_blocks(comm, [&](Range rows) {
    partial.add(column_products(view(vectors_, rows, width_), view(vectors_, rows, width_)));
    partial.add(column_products(view(vectors_, rows, width_), view(images_, rows, width_)), width_);
  });
  const Matrix sums = comm.total(partial);
  const Vector scales = sums.diagonal().cwiseMax(1e-30).cwiseSqrt().cwiseInverse();
  const Eigenpairs overlap = symmetric_eigenpairs(scales.asDiagonal() * sums.topRows(width_) * scales.asDiagonal());
  const Matrix whitening = scales.asDiagonal() * overlap.vectors *
                           overlap.values.cwiseMax(1e-13).cwiseSqrt().cwiseInverse().asDiagonal();
  const Eigenpairs ritz =
      symmetric_eigenpairs(column_products(whitening, product(sums.bottomRows(width_), whitening)));
  Matrix rotation = product(whitening, ritz.vectors);
  values_ = ritz.values.cwiseMin(1).cwiseMax(-1);
  comm.adopt_root(rotation);
  comm.adopt_root(values_);
  FixedSum squares(1, width_, 4);
  graph_.partition().for_blocks(comm, [&](Range rows) {
    auto vectors = view(vectors_, rows, width_);
    vectors = product(vectors, rotation);
    squares.add(
        (product(view(images_, rows, width_), rotation) - vectors * values_.asDiagonal()).colwise().squaredNorm());
  });
  residuals_ = comm.total(squares).transpose().cwiseSqrt();
}

Eigenpairs Eigensolver::converge(Index count, Effort effort) {
  count = std::min(count, capacity_);
  if (count <= known_ && values_.size() == 0)
    return {Vector::Ones(count), view(vectors_, {0, graph_.own()}, count)};
  if (values_.size() == 0) rayleigh_ritz();
  const auto tolerance = [&] { return std::clamp(1e-4 * (1 - values_[width_ - 1]), 1e-8, 1e-5); };
  while (!(converged_ = residuals_.head(count).maxCoeff() <= effort.looseness * tolerance()) &&
         products_ < effort.most_products) {
    const Index most_degree = std::min(kMostDegree, effort.most_products - products_);
    if (rough_filters_ < kMostRoughFilters && tolerance() > kLeastRoughResidual) {
      filter_roughly(most_degree);
    } else {
      filter(vectors_, images_, most_degree);
    }
    rayleigh_ritz();
  }
  return {values_.head(count), view(vectors_, {0, graph_.own()}, count)};
}

}  // namespace ensc
