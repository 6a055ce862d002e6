#include "points/points.hpp"

#include "comm/node_team.hpp"
#include "core/sampling.hpp"
#include "core/sources.hpp"
#include "data/missing.hpp"
#include "data/survey.hpp"
#include "points/prepared_source.hpp"
#include "points/projection.hpp"
#include "screen/order.hpp"

namespace ensc {
namespace {

constexpr std::string_view kMemoryRemedy =
    "use `reduce` D to keep D principal axes (100 to 500 is usual), or nodes with more memory; with `clusters` "
    "auto, a smaller `max_clusters` helps too";

Eigen::Map<Matrix> values_of(const Dictionary& dictionary) {
  return {static_cast<double*>(dictionary.values.get()), dictionary.atoms.count, dictionary.atoms.dimension};
}

/// The same on every rank: plain loops in a fixed order, relative to the peak so that nothing overflows.
void fit_centre(const Dictionary& dictionary, const PointSource& source, Preprocessing& preprocessing) {
  const auto points = values_of(dictionary).leftCols(dictionary.atoms.dimension - 1);
  std::vector<Id> present;
  std::ranges::set_difference(first_ids(points.rows()), dictionary.missing, std::back_inserter(present));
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

void lift(const Communicator& comm, const Dictionary& dictionary, const Preprocessing& preprocessing) {
  auto points = values_of(dictionary);
  comm.check_stop();  // no rank still reads the old values
  NodeTeam(comm).for_blocks(points.rows(), 1024, [&](Range rows) {
    auto block = points.block(rows.begin, 0, rows.size(), points.cols() - 1);
    block = (block.rowwise() - preprocessing.mean.transpose()) / preprocessing.radius;
    points.col(points.cols() - 1).segment(rows.begin, rows.size()).setOnes();
    for (Index i = rows.begin; i < rows.end; ++i) {
      if (std::ranges::binary_search(dictionary.missing, i)) points.row(i).setZero();
    }
  });
}

/// Fits whatever part of the preprocessing is asked for and still empty.
Points load_preprocessed(const Communicator& comm, const PointSource& raw, Preprocessing preprocessing,
                         const SolveOptions& options, MemoryNeed other_need, bool is_searched) {
  require_supported_shape(raw);
  const bool fits = preprocessing.features == 0;
  std::optional<PreparedSource> prepared;
  if (fits) {
    preprocessing.prepared.options = options.prepare;
    preprocessing.prepared.unit_rows =
        options.prepare.transform == Transform::tfidf && (options.affine || options.prepare.top_features > 0);
  }
  if (PreparedSource::is_needed(raw, preprocessing.prepared))
    prepared.emplace(comm, raw, preprocessing.prepared, fits);
  const PointSource& source = prepared ? prepared->source() : raw;
  const Index reduce =
      fits ? reduced_width(options.reduce, source.points(), source.features()) : preprocessing.projection.cols();
  const LoadOptions load{options.affine, other_need, kMemoryRemedy, is_searched};
  Dictionary dictionary;
  if (reduce > 0) {
    const Projector projector(comm, source, reduce);
    if (preprocessing.projection.size() == 0)
      preprocessing.projection = projector.principal_axes(reduce, !options.affine, options.seed);
    const Matrix projected = projector.project(preprocessing.projection, !options.affine);
    dictionary = load_dictionary(comm, *source_of(projected, source.name()), load);
    dictionary.identity = projector.identity();
    dictionary.missing = projector.missing();
  } else {
    dictionary = load_dictionary(comm, source, load);
  }
  if (prepared) {
    dictionary.identity = prepared->gaps().identity;
    dictionary.missing = prepared->gaps().missing_points;
  }
  if (fits && std::ssize(dictionary.missing) == source.points()) refuse_all_missing(source);
  if (options.affine) {
    if (preprocessing.mean.size() == 0) fit_centre(dictionary, source, preprocessing);
    lift(comm, dictionary, preprocessing);
  }
  set_scales(comm, dictionary, true);
  preprocessing.features = raw.features();
  preprocessing.feature_names = raw.feature_names;
  std::string variant = preprocessing.prepared.unit_rows ? ", unit rows" : "";
  if (prepared && prepared->gaps().flat_pixels > 0) variant += ", without flat pixels";
  return {std::move(dictionary), std::move(preprocessing), variant};
}

}  // namespace

Index dimension_after(const PointSource& source, const SolveOptions& options) {
  const Index top = options.prepare.top_features;
  const Index kept = top > 0 ? std::min(top, source.features()) : source.features();
  const Index reduced = reduced_width(options.reduce, source.points(), kept);
  return (reduced > 0 ? reduced : kept) + (options.affine ? 1 : 0);
}

Points load_points(const Communicator& comm, const PointSource& source, const SolveOptions& options,
                   MemoryNeed other_need) {
  return load_preprocessed(comm, source, {}, options, other_need, true);
}

Points load_points(const Communicator& comm, const PointSource& source, const Preprocessing& preprocessing,
                   MemoryNeed other_need, bool is_searched) {
  if (source.features() != preprocessing.features) {
    refuse("the model was fitted to points of {} features, but {} has {}; give data of the same kind",
           preprocessing.features, source.name(), source.features());
  }
  SolveOptions options;
  options.affine = preprocessing.mean.size() > 0;
  return load_preprocessed(comm, source, preprocessing, options, other_need, is_searched);
}

Slots assign_slots(const Communicator& comm, const Atoms& atoms, const Id* same_as, bool by_direction) {
  NodeTeam team(comm);
  const auto has_slot = [&](Id atom) {
    return atoms.scales[atom] != 0 && (same_as == nullptr || same_as[atom] == atom);
  };
  Index count = 0;
  for (Id atom = 0; atom < atoms.count; ++atom) count += has_slot(atom) ? 1 : 0;
  const auto ids = team.allocate<Id>(count);
  team.once([&] {
    for (Id atom = 0, slot = 0; atom < atoms.count; ++atom) {
      if (has_slot(atom)) ids[slot++] = atom;
    }
  });
  if (by_direction) order_by_direction(atoms, {ids.get(), ids.get() + count}, team);
  return {ids, {ids.get(), ids.get() + count}};
}

}  // namespace ensc
