#include "points/source/in_memory.hpp"

#include "base/fail.hpp"
#include "base/range.hpp"
#include "base/sparse.hpp"

namespace ensc {
namespace {

class DenseRowsSource final : public PointSource {
 public:
  DenseRowsSource(PointsView points, std::string name) : points_(std::move(points)), name_(std::move(name)) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] Index points() const override { return points_.rows(); }
  [[nodiscard]] Index features() const override { return points_.columns(); }
  [[nodiscard]] Index pieces() const override { return divide_up(points(), height()); }
  [[nodiscard]] Piece read(Index piece) const override {
    const Range rows = block_range(piece, height(), points());
    return {rows, {0, features()}, Piece::Form::dense, points_.dense_rows(rows.begin, rows.size()), {}};
  }

 private:
  [[nodiscard]] Index height() const { return divide_up(kPieceEntries, features() + 1); }

  PointsView points_;
  std::string name_;
};

class SparseLinesSource final : public PointSource {
 public:
  SparseLinesSource(SparseLines lines, Index points, Index features, std::string name)
      : lines_(std::move(lines)), points_(points), features_(features), name_(std::move(name)) {
    const std::vector<Index>& offsets = lines_.offsets;
    if (offsets[0] != 0 || !std::ranges::is_sorted(offsets))
      refuse_malformed_sparse(name_, "its index pointers do not rise from 0");
    for (Index line = 0; line + 1 < std::ssize(offsets); ++line) {
      if (line == 0 || offsets[line] - offsets[starts_.back()] > 4 * kPieceEntries) starts_.push_back(line);
    }
    starts_.push_back(std::ssize(offsets) - 1);
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] Index points() const override { return points_; }
  [[nodiscard]] Index features() const override { return features_; }
  [[nodiscard]] std::optional<Index> stored_values() const override { return lines_.offsets.back(); }
  [[nodiscard]] Index pieces() const override { return std::ssize(starts_) - 1; }

  [[nodiscard]] Piece read(Index number) const override {
    const bool by_point = lines_.by_point;
    const Range lines{starts_[number], starts_[number + 1]};
    const Range across{0, by_point ? features_ : points_};
    const Index first = lines_.offsets[lines.begin];
    const Index count = lines_.offsets[lines.end] - first;
    const std::vector<Index> indices = count > 0 ? lines_.indices(first, count) : std::vector<Index>();
    const std::vector<double> values = count > 0 ? lines_.values(first, count) : std::vector<double>();
    std::vector<Entry> entries;
    entries.reserve(count);
    for (Index line = lines.begin; line < lines.end; ++line) {
      for (Index entry = lines_.offsets[line] - first; entry < lines_.offsets[line + 1] - first; ++entry) {
        if (!across.contains(indices[entry])) {
          refuse_malformed_sparse(
              name_, fmt::format("{} {} has the index {}, outside 0 to {}", by_point ? "point" : "feature", line,
                                 indices[entry], across.end - 1));
        }
        entries.push_back({static_cast<Id>(line), static_cast<Id>(indices[entry]), values[entry]});
      }
    }
    return {by_point ? lines : across,
            by_point ? across : lines,
            by_point ? Piece::Form::sparse_by_point : Piece::Form::sparse_by_feature,
            {},
            assemble(entries, lines)};
  }

 private:
  SparseLines lines_;
  Index points_;
  Index features_;
  std::string name_;
  std::vector<Index> starts_;
};

}  // namespace

void refuse_malformed_sparse(const std::string& name, const std::string& fault) {
  refuse("the sparse matrix {} is malformed: {}; write it again", name, fault);
}

std::unique_ptr<PointSource> source_of(SparseLines lines, Index points, Index features, std::string name) {
  return std::make_unique<SparseLinesSource>(std::move(lines), points, features, std::move(name));
}

std::unique_ptr<PointSource> source_of(const PointsView& points, std::string name) {
  if (points.grid_columns() < 0 || points.rows() % std::max<Index>(points.grid_columns(), 1) != 0)
    refuse("the {} points of {} do not fill rows of {} pixels", points.rows(), name, points.grid_columns());
  std::unique_ptr<PointSource> source =
      points.sparse() ? source_of(*points.sparse(), points.rows(), points.columns(), std::move(name))
                      : std::make_unique<DenseRowsSource>(points, std::move(name));
  const auto require_names = [&](const std::vector<std::string>& names, Index count, const char* things) {
    if (!names.empty() && std::ssize(names) != count)
      refuse("{} has {} names for {} {}", source->name(), names.size(), count, things);
    return names;
  };
  source->feature_names = require_names(points.feature_names(), points.columns(), "features");
  source->point_names = require_names(points.point_names(), points.rows(), "points");
  source->grid_columns = points.grid_columns();
  return source;
}

std::unique_ptr<PointSource> source_of(const SparseRows& points, Index features, std::string name) {
  return source_of({true, points.offsets,
                    [&points](Index first, Index count) {
                      return std::vector<Index>(&points.indices[first], &points.indices[first] + count);
                    },
                    [&points](Index first, Index count) {
                      return std::vector(&points.values[first], &points.values[first] + count);
                    }},
                   points.rows(), features, std::move(name));
}

}  // namespace ensc
