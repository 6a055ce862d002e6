#pragma once

#include <functional>
#include <optional>
#include <string>

#include "ensc/types.hpp"

namespace ensc {

/// A rectangle of a points x features matrix. Indices inside it count from its corner.
struct Piece {
  enum class Form { dense, sparse_by_point, sparse_by_feature };
  Range points;
  Range features;
  Form form = Form::dense;
  Matrix dense;
  SparseRows sparse;

  /// Calls visit(point, feature, value) for the stored entries, with indices into the whole matrix.
  template <class Visit>
  void for_each_entry(Visit visit) const {
    for (Index i = 0; i < dense.rows(); ++i) {
      const double* row = dense.row(i).data();
      for (Index j = 0; j < dense.cols(); ++j) visit(points.begin + i, features.begin + j, row[j]);
    }
    for (Index i = 0; i < sparse.rows(); ++i) {
      for (Index entry = sparse.offsets[i]; entry < sparse.offsets[i + 1]; ++entry) {
        const Index j = sparse.indices[entry];
        const bool by_point = form == Form::sparse_by_point;
        visit(points.begin + (by_point ? i : j), features.begin + (by_point ? j : i), sparse.values[entry]);
      }
    }
  }
};

/// A matrix of points that can be read piece by piece, in any order and from any thread. Every rank has its own
/// view of the whole, cut the same way.
class PointSource {
 public:
  static constexpr Index kPieceEntries = 1 << 18;

  virtual ~PointSource() = default;
  /// Names the source in messages.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual Index points() const = 0;
  [[nodiscard]] virtual Index features() const = 0;
  /// Less any that are zero only because the source lacks them.
  [[nodiscard]] virtual Index stored_features() const { return features(); }
  /// How many values a sparse source holds, at the most. Nothing for a dense one.
  [[nodiscard]] virtual std::optional<Index> stored_values() const { return std::nullopt; }
  [[nodiscard]] virtual Index pieces() const = 0;
  /// A missing value is NaN.
  [[nodiscard]] virtual Piece read(Index piece) const = 0;

  /// Such as "feature 3 (CD4)".
  [[nodiscard]] std::string describe_feature(Index feature) const {
    return "feature " + std::to_string(feature) +
           (feature_names.empty() ? "" : " (" + feature_names[feature] + ")");
  }

  /// Called after reading. Refuses a source that has been written to meanwhile.
  std::function<void()> require_unchanged = [] {};
  std::vector<std::string> feature_names;  ///< empty if it has none
  /// Further ways to name the features, such as identifiers beside symbols. The one that matches best is used.
  std::vector<std::vector<std::string>> other_feature_names;
  std::vector<std::string> point_names;  ///< empty if it has none; only rank 0's are used
  Index grid_columns = 0;                ///< if the points are the pixels of a cube, in row-major order
  std::vector<Index> feature_shape;      ///< each point's shape before it was flattened; may be empty
};

}  // namespace ensc
