#include <limits>

#include "base/fail.hpp"
#include "io/hdf5/array.hpp"
#include "io/input/sources.hpp"
#include "points/source/in_memory.hpp"

namespace ensc {
namespace {

std::vector<double> read_numbers(const Array& vector, Index first, Index count) {
  std::vector<double> values(count);
  vector.read({{static_cast<hsize_t>(first)}, {static_cast<hsize_t>(count)}}, values);
  return values;
}

std::vector<Index> whole_numbers(const std::string& name, const std::vector<double>& values) {
  std::vector<Index> whole;
  whole.reserve(values.size());
  for (const double value : values) {
    if (std::isnan(value)) refuse_malformed_sparse(name, "some of its indices are missing, or were never written");
    if (!(std::abs(value) < 0x1p53) || value != static_cast<double>(whole.emplace_back(static_cast<Index>(value))))
      refuse_malformed_sparse(name, fmt::format("it holds the index {}", value));
  }
  return whole;
}

}  // namespace

std::unique_ptr<PointSource> sparse_source(const StoredMatrix& matrix, Axis axis) {
  const auto [points, features] = reading_of(matrix, axis);
  const std::string name = matrix.object.name();
  SparseLines lines{(matrix.form == StoredMatrix::Form::csr) == (axis == Axis::rows), {0}, {}, {}};
  if (std::max(points, features) > std::numeric_limits<Id>::max())
    return source_of(lines, points, features, name);  // it is refused for its size before any read
  const h5::Object pointers = *matrix.pointers;
  const auto& indices = matrix.indices;
  const auto& values = matrix.values;
  for (const auto& part : {std::optional(pointers), indices, values}) {
    if (part && (part->shape().size() != 1 || !part->is_numeric()))
      refuse_malformed_sparse(
          name, fmt::format("{} is not a vector of real numbers but {}", part->path(), part->type_name()));
  }
  if (const Index wanted = (lines.by_point ? points : features) + 1; pointers.size() != wanted)
    refuse_malformed_sparse(name, fmt::format("its shape calls for {} index pointers, but {} has {}", wanted,
                                              pointers.path(), pointers.size()));
  lines.offsets = whole_numbers(name, read_array(pointers));
  const Index end = lines.offsets.back();
  const Index index_count = indices ? indices->size() : 0;
  const Index value_count = values ? values->size() : 0;

  if (end > std::min(index_count, value_count) ||
      (end < std::max(index_count, value_count) && !matrix.has_spare_entries))
    refuse_malformed_sparse(name, fmt::format("its index pointers end at {}, but it has {} indices and {} values",
                                              end, index_count, value_count));
  if (end > 0) {
    lines.indices = [name, array = std::shared_ptr(open_array(*indices))](Index first, Index count) {
      return whole_numbers(name, read_numbers(*array, first, count));
    };
    lines.values = [array = std::shared_ptr(open_array(*values))](Index first, Index count) {
      return read_numbers(*array, first, count);
    };
  }
  return source_of(std::move(lines), points, features, name);
}

}  // namespace ensc
