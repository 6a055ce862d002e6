#include "cluster/views/views.hpp"

#include "base/sampling.hpp"
#include "kernels/products.hpp"
#include "parallel/node_team.hpp"

namespace ensc {
namespace {

/// Axes are fitted to so many points, or to fewer that hold so many values.
constexpr Index kAxisSample = 10'000;
constexpr Index kAxisSampleValues = 30'000'000;
constexpr Index kSpareViewAxes = 20;
constexpr int kViewIterations = 3;
constexpr Index kViewBlock = 2048;
/// Learning needs so many points for each axis that it starts from.
constexpr Index kPointsPerLearnedAxis = 6;
/// As a share of the mean: it keeps an axis along which linked points happen to be equal from counting without end.
constexpr double kLearningRidge = 1e-3;

/// The change of basis that takes a positive semidefinite form to the identity. It drops what is mere rounding.
Matrix whitening_of(const Matrix& form) {
  const Eigenpairs pairs = symmetric_eigenpairs(form);
  const Index rank = std::max<Index>((pairs.values.array() > 1e-12 * pairs.values[0]).count(), 1);
  return pairs.vectors.leftCols(rank) *
         pairs.values.head(rank).cwiseMax(1e-300).cwiseSqrt().cwiseInverse().asDiagonal();
}

Matrix centred(const Matrix& rows) { return rows.rowwise() - rows.colwise().mean(); }

/// By subspace iteration, strongest first. Axes past the rows' rank are left out.
Matrix principal_axes_of(const WeightedRows& rows, Index count, bool about_mean) {
  const auto coordinates = [&](const Matrix& axes) {
    return about_mean ? centred(rows.times(axes)) : rows.times(axes);
  };
  const auto whitened = [](const Matrix& columns) {
    return product(columns, whitening_of(column_products(columns, columns)));
  };
  const Index width = std::min(count + kSpareViewAxes, rows.columns());
  Matrix basis =
      width == rows.columns() ? Matrix::Identity(width, width) : random_matrix(rows.columns(), width, Random(0));
  for (int i = 0; i < kViewIterations && width < rows.columns(); ++i)
    basis = whitened(rows.transposed_times(whitened(coordinates(basis))));
  const Matrix along = coordinates(basis);
  const Matrix turn = whitening_of(column_products(along, along)).colwise().normalized();
  return product(basis, turn.leftCols(std::min(count, turn.cols())));
}

/// Gives a map its axes, so that it lifts points that are like the `sample`, whose coordinates along them are
/// given.
void lift_along(const Matrix& axes, const Matrix& sample, ViewMap& map) {
  const double radius = std::max(centred(sample).norm() / std::sqrt(sample.rows()), 1e-150);
  map.axes = Matrix::Zero(axes.rows(), axes.cols() + 1);
  map.axes.leftCols(axes.cols()) = axes / radius;
  map.centre = Vector::Constant(axes.cols() + 1, -1);
  map.centre.head(axes.cols()) = sample.colwise().mean() / radius;
}

/// One rank fits it, since processors round differently.
ViewMap fit_on_root(const Communicator& comm, const std::function<ViewMap()>& fit) {
  ViewMap map;
  comm.together([&] {
    if (comm.is_root()) map = fit();
  });
  std::vector<double> values{map.count_total, map.by_direction ? 1.0 : 0.0, real(map.weights.size()),
                             real(map.axes.rows()), real(map.axes.cols())};
  comm.broadcast(values);
  map.count_total = values[0];
  map.by_direction = values[1] != 0;
  map.weights.conservativeResize(std::lround(values[2]));
  map.axes.conservativeResize(std::lround(values[3]), std::lround(values[4]));
  map.centre.conservativeResize(map.axes.cols());
  comm.adopt_root(map.weights);
  comm.adopt_root(map.axes);
  comm.adopt_root(map.centre);
  return map;
}

/// `coordinates` gives those of some slots. The ranks share the work.
View hold_view(const Communicator& comm, ViewMap map, Index count,
               const std::function<Matrix(std::span<const Id>)>& coordinates) {
  const Index width = map.axes.cols();
  View view{std::move(map), {}};
  const auto values = NodeTeam(comm).allocate<float>(round_up(count * width, 2));
  comm.share(divide_up(count, kViewBlock), [&](Index block) {
    const Range some = block_range(block, kViewBlock, count);
    std::vector<Id> slots(some.size());
    std::iota(slots.begin(), slots.end(), some.begin);
    constexpr double most = 1e8;  // set_scales() would rescale a longer row
    Eigen::Map<MatrixOf<float>> rows(&values[some.begin * width], some.size(), width);
    rows = coordinates(slots).cwiseMin(most).cwiseMax(-most).cast<float>();
    for (auto row : rows.rowwise()) {
      if (row.isZero(1 / most)) row[0] = 1 / most;  // every atom needs a direction
    }
  });
  comm.merge_nodes(values.get(), count * width * Index{sizeof(float)});
  view.points.values = values;
  view.points.atoms = {values.get(), Stored::float32, count, width};
  set_scales(comm, view.points, true);
  return view;
}

Matrix rows_in(const View& view, std::span<const Id> slots, Index columns) {
  Matrix rows(std::ssize(slots), columns);
  for (Index i = 0; i < rows.rows(); ++i) rows.row(i) = view.row(slots[i]).head(columns).cast<double>();
  return rows;
}

/// The lifted view along the columns that `turn_for` makes of a sample. They mix a view's first coordinates.
View turned_view(const Communicator& comm, const View& view, const std::function<Matrix(const Matrix&)>& turn_for) {
  const Index count = view.points.atoms.count;
  const ViewMap step = fit_on_root(comm, [&] {
    const Matrix sample = rows_in(view, spread_sample(first_ids(count), kAxisSample), view.map.axes.cols());
    const Matrix turn = turn_for(sample);
    ViewMap map;
    lift_along(turn, product(sample.leftCols(turn.rows()), turn), map);
    return map;
  });
  const Index used = step.axes.rows();
  const ViewMap& first = view.map;
  return hold_view(
      comm,
      {first.count_total, first.by_direction, first.weights, product(first.axes.leftCols(used), step.axes),
       step.axes.transpose() * first.centre.head(used) + step.centre},
      count, [&](std::span<const Id> slots) -> Matrix {
        return product(rows_in(view, slots, used), step.axes).rowwise() - step.centre.transpose();
      });
}

/// Sums over the vertices x of a graph: of degree * x x', and below that of x times the weighted sum of its
/// neighbours.
Matrix graph_moments(const View& view, const Graph& graph) {
  const Communicator& comm = graph.comm();
  const Index width = view.map.axes.cols();
  const Index first = graph.partition().mine().begin;
  double largest = 0;
  for (Index i = 0; i < graph.own(); ++i)
    largest = std::max(largest, (1 + graph.degrees()[i]) * std::pow(view.points.lengths[first + i], 2));
  FixedSum sums(2 * width, width, 2 * comm.max(largest) * real(graph.partition().rows()));
  const SparseRows& weights = graph.weights();
  graph.partition().for_blocks(comm, [&](Range block) {
    Matrix rows(block.size(), width);
    Matrix weighted(block.size(), 2 * width);
    for (Index i = block.begin; i < block.end; ++i) {
      Eigen::RowVectorXf neighbours = Eigen::RowVectorXf::Zero(width);
      for (Index entry = weights.offsets[i]; entry < weights.offsets[i + 1]; ++entry)
        neighbours += static_cast<float>(weights.values[entry]) * view.row(weights.indices[entry]);
      rows.row(i - block.begin) = view.row(first + i).cast<double>();
      weighted.row(i - block.begin) << graph.degrees()[i] * rows.row(i - block.begin), neighbours.cast<double>();
    }
    sums.add(column_products(weighted, rows));
  });
  return comm.total(sums);
}

}  // namespace

View view_of(const Communicator& comm, const ViewMap& map, const Points& points, std::span<const Id> ids) {
  return hold_view(comm, map, std::ssize(ids), [&](std::span<const Id> some) {
    return coordinates_of(map, points, ids.subspan(some[0], some.size()));
  });
}

PrincipalViews principal_views(const Points& points, const Slots& slots, const Rules& rules) {
  const Communicator& comm = slots.comm();
  const Index fitting = kAxisSampleValues / divide_up(points.atoms.stored_values(), points.atoms.count);
  const std::vector<Id> sample = spread_sample(slots.ids(), std::clamp(fitting, kAxisSample / 10, kAxisSample));
  Weightings weightings;
  comm.together([&] {
    if (comm.is_root()) weightings = fit_weightings(points, sample, rules.least_ones);
  });
  const auto fitted_view = [&](ViewMap& weighting, bool lifted) {
    const ViewMap map = fit_on_root(comm, [&] {
      const WeightedRows rows(weighting, points, sample);
      weighting.axes = principal_axes_of(rows, lifted ? rules.standardised_axes : rules.direction_axes, lifted);
      weighting.centre = Vector::Zero(weighting.axes.cols());
      if (lifted) lift_along(Matrix(weighting.axes), rows.times(weighting.axes), weighting);
      return weighting;
    });
    return view_of(comm, map, points, slots.ids());
  };
  PrincipalViews views{fitted_view(weightings.directions, false), {}, fitted_view(weightings.standardised, true)};
  views.centred = turned_view(comm, views.directions, [](const Matrix& rows) -> Matrix {
    const Matrix about_mean = centred(rows);
    return whitening_of(column_products(about_mean, about_mean)).colwise().normalized();
  });
  return views;
}

View leading_view(const Communicator& comm, const View& view, Index axes) {
  const Index kept = std::min(axes, view.map.axes.cols() - 1);
  return turned_view(comm, view, [&](const Matrix&) -> Matrix { return Matrix::Identity(kept, kept); });
}

View learned_view(const View& view, const Graph& graph, Index axes) {
  const Matrix moments = graph_moments(view, graph);
  const Index lift = moments.cols() - 1;
  const Index used = std::min(lift, std::max<Index>(graph.partition().rows() / kPointsPerLearnedAxis, 2));
  return turned_view(graph.comm(), view, [&](const Matrix&) -> Matrix {
    const Vector sums = moments.col(lift).head(used);
    const Matrix total =
        moments.topLeftCorner(used, used) - sums * sums.transpose() / std::max(moments(lift, lift), 1e-300);
    Matrix local = moments.topLeftCorner(used, used) - moments.block(lift + 1, 0, used, used);
    local.diagonal().array() += kLearningRidge * std::max(local.trace() / real(used), 1e-9);
    const Matrix whitening = whitening_of(local);
    const Eigenpairs ratios = symmetric_eigenpairs(column_products(whitening, product(total, whitening)));
    const Index kept = std::min(axes, whitening.cols());
    // An axis counts by the share of its spread that linked points have in common.
    const Vector shares = (1 - ratios.values.head(kept).array().max(1).inverse()).max(1e-6).sqrt();
    return product(whitening, ratios.vectors.leftCols(kept)) * shares.asDiagonal();
  });
}

}  // namespace ensc
