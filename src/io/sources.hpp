#pragma once

#include "core/point_source.hpp"
#include "io/catalog.hpp"
#include "io/opened_files.hpp"

namespace ensc {

/// Which axis of a stored matrix holds the points. For a stack of images, the first or the last.
enum class Axis { rows, columns };

/// The matrix's size when `axis` holds the points.
struct Reading {
  Index points;
  Index features;
};
Reading reading_of(const StoredMatrix& matrix, Axis axis);

std::unique_ptr<PointSource> dense_source(const StoredMatrix& matrix, Axis axis);
/// Checks the structure as it reads. Indices may be unsorted, and repeated entries are added.
std::unique_ptr<PointSource> sparse_source(const StoredMatrix& matrix, Axis axis);

/// The part that both kinds share.
class StoredSource : public PointSource {
 public:
  StoredSource(const StoredMatrix& matrix, Axis axis)
      : matrix_(matrix), axis_(axis), reading_(reading_of(matrix, axis)) {}
  [[nodiscard]] std::string name() const override { return matrix_.object.name(); }
  [[nodiscard]] Index points() const override { return reading_.points; }
  [[nodiscard]] Index features() const override { return reading_.features; }
  void require_unchanged() const override { require_opened_files_unchanged(); }

 protected:
  StoredMatrix matrix_;
  Axis axis_;

 private:
  Reading reading_;
};

}  // namespace ensc
