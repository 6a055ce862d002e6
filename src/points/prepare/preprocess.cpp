#include "points/prepare/preprocess.hpp"

#include "base/sampling.hpp"
#include "options/model.hpp"
#include "parallel/node_team.hpp"
#include "points/prepare/projection.hpp"
#include "points/prepare/transforms.hpp"
#include "points/source/in_memory.hpp"
#include "points/source/missing.hpp"
#include "points/source/survey.hpp"

namespace ensc {
namespace {

constexpr std::string_view kMemoryRemedy =
    "use `reduce` D to keep D principal axes (100 to 500 is usual), or nodes with more memory; with `clusters` "
    "auto, a smaller `max_clusters` helps too";

Eigen::Map<Matrix> values_of(const Points& held) {
  return {static_cast<double*>(held.values.get()), held.atoms.count, held.atoms.dimension};
}

/// The same on every rank: plain loops in a fixed order, relative to the peak so that nothing overflows.
void fit_centre(const Points& held, const PointSource& source, Preprocessing& preprocessing) {
  const auto points = values_of(held).leftCols(held.atoms.dimension - 1);
  std::vector<Id> present;
  std::ranges::set_difference(first_ids(points.rows()), held.missing, std::back_inserter(present));
  const auto count = static_cast<double>(present.size());
  const double peak = std::max(points.cwiseAbs().maxCoeff(), 1e-300);
  Eigen::RowVectorXd mean = Eigen::RowVectorXd::Zero(points.cols());
  for (const Id i : present) mean += (points.row(i) - points.row(present[0])) / peak;
  mean = mean / count + points.row(present[0]) / peak;
  double squares = 0;
  for (const Id i : present) squares += (points.row(i) / peak - mean).squaredNorm();
  if (squares == 0) refuse("all points of {} are the same, so `affine` leaves them all zero", source.name());
  preprocessing.mean = peak * mean.transpose();
  preprocessing.radius = peak * std::sqrt(squares / count);
}

void lift(const Communicator& comm, const Points& held, const Preprocessing& preprocessing) {
  auto points = values_of(held);
  comm.check_stop();  // no rank still reads the old values
  NodeTeam(comm).for_blocks(points.rows(), 1024, [&](Range rows) {
    auto block = points.block(rows.begin, 0, rows.size(), points.cols() - 1);
    block = (block.rowwise() - preprocessing.mean.transpose()) / preprocessing.radius;
    points.col(points.cols() - 1).segment(rows.begin, rows.size()).setOnes();
    for (Index i = rows.begin; i < rows.end; ++i) {
      if (std::ranges::binary_search(held.missing, i)) points.row(i).setZero();
    }
  });
}

/// Fits whatever part of the preprocessing is asked for and still empty.
Points load_preprocessed(const Communicator& comm, const PointSource& raw, Preprocessing preprocessing,
                         const SolveOptions& options, const LaterNeed& later_need) {
  require_supported_shape(raw);
  const bool fits = preprocessing.features == 0;
  std::optional<Transforms> prepared;
  if (fits) {
    preprocessing.prepared.options = options.prepare;
    preprocessing.prepared.unit_rows =
        options.prepare.transform == Transform::tfidf && (options.affine || options.prepare.top_features > 0);
  }
  if (Transforms::is_needed(raw, preprocessing.prepared)) prepared.emplace(comm, raw, preprocessing.prepared, fits);
  const PointSource& source = prepared ? prepared->source() : raw;
  const Index reduce =
      fits ? reduced_width(options.reduce, source.points(), source.features()) : preprocessing.projection.cols();
  const LoadOptions load{options.affine, later_need, kMemoryRemedy};
  Points held;
  if (reduce > 0) {
    const Projector projector(comm, source, reduce);
    if (preprocessing.projection.size() == 0)
      preprocessing.projection = projector.principal_axes(reduce, !options.affine, options.seed);
    const Matrix projected = projector.project(preprocessing.projection, !options.affine);
    held = hold_points(comm, *source_of(projected, source.name()), load);
    held.identity = projector.identity();
    held.missing = projector.missing();
  } else {
    held = hold_points(comm, source, load);
  }
  if (prepared) {
    held.identity = prepared->gaps().identity;
    held.missing = prepared->gaps().missing_points;
  }
  if (fits && std::ssize(held.missing) == source.points()) refuse_all_missing(source);
  if (options.affine) {
    if (preprocessing.mean.size() == 0) fit_centre(held, source, preprocessing);
    lift(comm, held, preprocessing);
  }
  set_scales(comm, held, true);
  preprocessing.features = raw.features();
  preprocessing.feature_names = raw.feature_names;
  if (preprocessing.prepared.unit_rows) held.variant += ", unit rows";
  const bool keeps_zeros = !options.affine && preprocessing.prepared.options == PrepareOptions();
  if (prepared && prepared->gaps().flat_pixels > 0 && !(keeps_zeros && prepared->gaps().flat_are_zero))
    held.variant += ", without flat pixels";
  held.preprocessing = std::move(preprocessing);
  return held;
}

}  // namespace

Index dimension_after(const PointSource& source, const SolveOptions& options) {
  const Index top = options.prepare.top_features;
  const Index kept = top > 0 ? std::min(top, source.features()) : source.features();
  const Index reduced = reduced_width(options.reduce, source.points(), kept);
  return (reduced > 0 ? reduced : kept) + (options.affine ? 1 : 0);
}

Points load_points(const Communicator& comm, const PointSource& source, const SolveOptions& options,
                   const LaterNeed& later_need) {
  return load_preprocessed(comm, source, {}, options, later_need);
}

Points load_points(const Communicator& comm, const PointSource& source, const Preprocessing& preprocessing,
                   const LaterNeed& later_need) {
  if (source.features() != preprocessing.features) {
    refuse("the model was fitted to points of {} features, but {} has {}; give data of the same kind",
           preprocessing.features, source.name(), source.features());
  }
  SolveOptions options;
  options.affine = preprocessing.mean.size() > 0;
  return load_preprocessed(comm, source, preprocessing, options, later_need);
}

}  // namespace ensc
