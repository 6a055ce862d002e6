#include "points/source/generate.hpp"

#include "base/fail.hpp"
#include "base/linalg.hpp"

namespace ensc {
namespace {

using Kind = GenerateOptions::Kind;

struct Flat {
  Matrix axes;  // one per row
  Eigen::RowVectorXd centre;
};

Matrix normal_matrix(Index rows, Index columns, Random& random) {
  Matrix matrix(rows, columns);
  for (double& entry : std::span(matrix.data(), matrix.size())) entry = random.normal();
  return matrix;
}

/// A smooth path in R^3 from the origin, at time 0 to 1.
Eigen::Vector3d wander(const Matrix& terms, double time) {
  return (time * terms.row(0) + 0.5 * std::sin(3 * time) * terms.row(1) + 0.15 * std::sin(7 * time) * terms.row(2))
      .transpose();
}

/// The rotation about `turn` by twice the arc tangent of half its length (the Cayley transform).
Eigen::Matrix3d rotation(const Eigen::Vector3d& turn) {
  Eigen::Matrix3d cross;
  cross << 0, -turn.z(), turn.y(), turn.z(), 0, -turn.x(), -turn.y(), turn.x(), 0;
  return Eigen::Matrix3d::Identity() + 4 / (4 + turn.squaredNorm()) * (cross + cross * cross / 2);
}

/// Bodies share the camera's motion and start in overlapping places, so their subspaces lie close together.
Flat make_motion(const GenerateOptions& options, Random& random) {
  Random shared(options.seed, ~std::uint64_t{0});
  const Matrix camera_turn = 0.2 * normal_matrix(3, 3, shared);
  const Matrix camera_shift = 0.3 * normal_matrix(3, 3, shared);
  const Matrix turn = 0.2 * normal_matrix(3, 3, random);
  const Matrix shift = 0.3 * normal_matrix(3, 3, random);
  const Eigen::Vector3d place = 0.7 * normal_matrix(3, 1, random);
  const Index frames = options.features / 2;
  Flat flat{Matrix(3, options.features), Eigen::RowVectorXd(options.features)};
  for (Index frame = 0; frame < frames; ++frame) {
    const double time = static_cast<double>(frame) / static_cast<double>(frames);
    const Eigen::Matrix<double, 2, 3> camera = rotation(wander(camera_turn, time)).topRows<2>() / std::sqrt(frames);
    flat.axes.middleCols<2>(2 * frame) = (camera * rotation(wander(turn, time))).transpose();
    flat.centre.segment<2>(2 * frame) =
        (camera * (place + wander(shift, time) + wander(camera_shift, time))).transpose();
  }
  return flat;
}

Flat make_flat(const GenerateOptions& options, Index number) {
  Random random(~options.seed, number);
  if (options.kind == Kind::motion) return make_motion(options, random);
  const Matrix axes = orthonormalized(normal_matrix(options.features, options.dimension, random)).transpose();
  return {axes, normal_matrix(1, options.features, random) *
                    (options.kind == Kind::affine ? 1 / std::sqrt(options.features) : 0)};
}

}  // namespace

void validate(const GenerateOptions& options) {
  if (options.subspaces < 1 || options.size < 1 || options.dimension < 1)
    refuse("`subspaces`, `size` and `dimension` must be at least 1");
  if (options.size > 2'000'000'000 / options.subspaces || options.features > 1'000'000)
    refuse("the limits are 2,000,000,000 points and 1,000,000 features");
  if (options.kind == Kind::motion && (options.features < 4 || options.features % 2 != 0))
    refuse("motions have two features per frame, so `features` must be even and at least 4");
  if (options.kind != Kind::motion && options.dimension > options.features)
    refuse("`dimension` {} exceeds `features` {}", options.dimension, options.features);
  if (!(options.noise >= 0 && std::isfinite(options.noise)))
    refuse("`noise` must be 0 or more, not {}", options.noise);
}

Generated generate(const GenerateOptions& options, Range rows) {
  Generated data{Matrix(rows.size(), options.features), std::vector<Id>(rows.size())};
  Flat flat;
  for (Index row = rows.begin; row < rows.end; ++row) {
    if (row == rows.begin || row % options.size == 0) flat = make_flat(options, row / options.size);
    Random random(options.seed, row);
    Eigen::RowVectorXd weights = normal_matrix(1, flat.axes.rows(), random);
    weights /= options.kind == Kind::linear ? weights.norm() : std::sqrt(weights.size());
    auto point = data.points.row(row - rows.begin);
    point = flat.centre + weights.lazyProduct(flat.axes);
    if (options.noise > 0)
      point += normal_matrix(1, options.features, random) * (options.noise / std::sqrt(options.features));
    data.labels[row - rows.begin] = static_cast<Id>(row / options.size);
  }
  return data;
}

}  // namespace ensc
