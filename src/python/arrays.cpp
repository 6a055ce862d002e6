#include "python/arrays.hpp"

#include <pybind11/stl.h>

#include "points/source/in_memory.hpp"

namespace ensc::python {
namespace {

/// Calls `action` with a pointer to the buffer's numbers, which must be in this machine's byte order.
template <class Action>
auto with_numbers(const py::buffer_info& buffer, Action action) {
  const auto as = [&]<class T>(T) { return action(static_cast<const T*>(buffer.ptr)); };
  const char code = buffer.format.back();
  if (code == 'f') return as(float{});
  if (code == 'd') return as(double{});
  const bool is_signed = std::string_view("bhilq").find(code) != std::string_view::npos;
  if (!is_signed && std::string_view("?BHILQ").find(code) == std::string_view::npos)
    refuse("an array has the type '{}', which is no real number", buffer.format);
  if (buffer.itemsize == 1) return is_signed ? as(std::int8_t{}) : as(std::uint8_t{});
  if (buffer.itemsize == 2) return is_signed ? as(std::int16_t{}) : as(std::uint16_t{});
  if (buffer.itemsize == 4) return is_signed ? as(std::int32_t{}) : as(std::uint32_t{});
  return is_signed ? as(std::int64_t{}) : as(std::uint64_t{});
}

template <class Out>
std::function<std::vector<Out>(Index, Index)> reader_of(const py::buffer_info& vector) {
  return [&vector](Index first, Index count) {
    if (first + count > vector.size) refuse_malformed_sparse("in memory", "its index pointers pass its end");
    return with_numbers(
        vector, [&](const auto* numbers) { return std::vector<Out>(numbers + first, numbers + first + count); });
  };
}

}  // namespace

Points dense_points(const py::buffer& values, Index grid_columns) {
  const auto buffer = std::make_shared<py::buffer_info>(values.request());
  const PointsView::Strides strides(buffer->strides.at(0) / buffer->itemsize,
                                    buffer->strides.at(1) / buffer->itemsize);
  const PointsView view = with_numbers(*buffer, [&]<class T>(const T* numbers) {
    return PointsView(Eigen::Map<const MatrixOf<T>, 0, PointsView::Strides>(numbers, buffer->shape[0],
                                                                            buffer->shape[1], strides));
  });
  return {{buffer}, view.as_pixels(grid_columns)};
}

Points sparse_points(const py::buffer& offsets, const py::buffer& indices, const py::buffer& values, bool by_point,
                     Index rows, Index columns) {
  const std::vector buffers{std::make_shared<py::buffer_info>(indices.request()),
                            std::make_shared<py::buffer_info>(values.request())};
  SparseLines lines{by_point, reader_of<Index>(offsets.request())(0, 1 + (by_point ? rows : columns)),
                    reader_of<Index>(*buffers[0]), reader_of<double>(*buffers[1])};
  return {buffers, PointsView(std::move(lines), rows, columns)};
}

Gathered gather_result(const Layout& layout) {
  Gathered result{{}, layout.attributes()};
  for (const Layout::Dataset& dataset : layout.datasets()) {
    const auto* own = static_cast<const std::byte*>(dataset.values);
    Bytes bytes(own, own + dataset.count() * dataset.held.bytes);
    if (layout.comm().size() > 1) bytes = layout.comm().gather(bytes);
    std::vector<Index> shape{dataset.total_rows};
    if (dataset.columns) shape.push_back(*dataset.columns);
    result.arrays.push_back({dataset.path,
                             fmt::format("{}{}", static_cast<char>(dataset.held.kind), dataset.held.bytes), shape,
                             std::move(bytes)});
  }
  return result;
}

std::vector<double> PythonStore::numbers(const std::string& path, const char* attribute) const {
  return call<std::vector<double>>("numbers", path, attribute);
}

std::vector<std::string> PythonStore::strings(const std::string& path) const {
  return call<std::vector<std::string>>("strings", path);
}

const Points& PythonStore::points(const std::string& path) const {
  const py::gil_scoped_acquire lock;
  if (!has(path)) malformed("it lacks " + path);
  return lent_.emplace_back(
      py::module_::import("ensc.points").attr("as_points")(stored_.attr("matrix")(path)).cast<Points>());
}

std::unique_ptr<PointSource> PythonStore::rows(const std::string& path) const {
  return source_of(points(path).view, "the model's exemplars");
}

}  // namespace ensc::python
