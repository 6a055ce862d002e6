#pragma once

#include <pybind11/pybind11.h>

#include <list>

#include "ensc/points.hpp"
#include "results/layout.hpp"
#include "results/stored_model.hpp"

// Arrays between Python and the engine. They go by the buffer protocol, which every version of NumPy speaks.
namespace ensc::python {

namespace py = pybind11;

/// A matrix of points in Python's memory, which it keeps alive and reads without the interpreter's lock.
struct Points {
  std::vector<std::shared_ptr<py::buffer_info>> buffers;
  PointsView view;
};

Points dense_points(const py::buffer& values, Index grid_columns);
Points sparse_points(const py::buffer& offsets, const py::buffer& indices, const py::buffer& values, bool by_point,
                     Index rows, Index columns);

/// A result with every rank's rows, ready to be handed over.
struct Gathered {
  struct Array {
    std::string path;
    std::string type;  ///< as NumPy names it
    std::vector<Index> shape;
    Bytes bytes;
  };
  std::vector<Array> arrays;
  std::vector<std::pair<std::string, Attributes>> attributes;
};

/// Collective.
Gathered gather_result(const Layout& layout);

/// A result that Python holds, as an ensc.result.Stored. Its calls take the interpreter's lock.
class PythonStore final : public ResultStore {
 public:
  explicit PythonStore(py::object stored) : stored_(std::move(stored)) {}

  [[nodiscard]] std::string name() const override { return call<std::string>("__str__"); }
  [[nodiscard]] bool has(const std::string& path) const override { return call<bool>("__contains__", path); }
  [[nodiscard]] std::vector<double> numbers(const std::string& path, const char* attribute) const override;
  [[nodiscard]] std::string text(const char* attribute) const override {
    return call<std::string>("text", attribute);
  }
  [[nodiscard]] Matrix values(const std::string& path) const override {
    const PointsView& view = points(path).view;
    return view.dense_rows(0, view.rows());
  }
  [[nodiscard]] std::vector<std::string> strings(const std::string& path) const override;
  [[nodiscard]] std::unique_ptr<PointSource> rows(const std::string& path) const override;

 private:
  template <class Answer, class... Arguments>
  Answer call(const char* method, const Arguments&... arguments) const {
    const py::gil_scoped_acquire lock;
    return stored_.attr(method)(arguments...).template cast<Answer>();
  }
  [[nodiscard]] const Points& points(const std::string& path) const;

  py::object stored_;
  mutable std::list<Points> lent_;
};

}  // namespace ensc::python
