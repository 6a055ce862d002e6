#include <fmt/ranges.h>
#include <pybind11/stl.h>

#include "core/scope_exit.hpp"
#include "core/stopwatch.hpp"
#include "job/describe.hpp"
#include "library/run_job.hpp"
#include "pipeline/cluster.hpp"
#include "pipeline/predict.hpp"
#include "pipeline/regress.hpp"
#include "pipeline/solve.hpp"
#include "python/arrays.hpp"
#include "python/options.hpp"
#include "results/result_file.hpp"

namespace ensc::python {
namespace {

/// Taking the interpreter's lock can wait on other threads, so signals are looked for only this often.
constexpr double kSignalSeconds = 0.1;

/// (arrays, attributes), where an array is (path, type, shape, bytes).
py::tuple to_python(Gathered result) {
  py::list arrays;
  for (Gathered::Array& array : result.arrays) {
    const Bytes bytes = std::move(array.bytes);
    arrays.append(py::make_tuple(array.path, array.type, array.shape,
                                 py::bytearray(reinterpret_cast<const char*>(bytes.data()), bytes.size())));
  }
  return py::make_tuple(arrays, result.attributes);
}

/// Runs a job without the interpreter's lock. `run` is an ensc.engine.Run. What its methods or a signal handler
/// raise stops the job on all ranks, and is raised again.
py::tuple run_released(const py::object& run, const std::string& settings,
                       const std::function<Gathered(Job&)>& work) {
  std::exception_ptr raised;
  const auto in_python = [&](const auto& action) {
    const py::gil_scoped_acquire lock;
    try {
      if (!raised) action();
    } catch (const py::error_already_set&) {
      raised = std::current_exception();
    }
  };
  Stopwatch since_signals;
  const RunOptions options{run.attr("threads").cast<int>(),
                           [&](const Progress& progress) {
                             in_python([&] { run.attr("progress")(progress.task, progress.done, progress.total); });
                           },
                           [&](const Note& note) {
                             in_python([&] {
                               run.attr("note")(py::bytes(note.data(), note.size()),
                                                note.severity == Note::Severity::warning);
                             });
                           },
                           [&] {
                             if (since_signals.seconds() < kSignalSeconds) return raised != nullptr;
                             in_python([] {
                               if (PyErr_CheckSignals() != 0) throw py::error_already_set();
                             });
                             since_signals.restart();
                             return raised != nullptr;
                           }};
  const auto handle = run.attr("communicator").cast<std::optional<int>>();
  Gathered result;
  try {
    const py::gil_scoped_release unlocked;
    const ScopeExit releaser(release_threads);
    result = run_job(handle ? Communicator::from_integer(*handle) : MPI_COMM_NULL, options, settings, work);
  } catch (const Error&) {
    if (!raised) throw;
  }
  if (raised) std::rethrow_exception(raised);
  return to_python(std::move(result));
}

std::unique_ptr<PointSource> named_source(const Job& job, const Points& points, const char* name = "X") {
  std::unique_ptr<PointSource> source = shared_source(job, points.view, name);
  source->feature_names = points.feature_names;
  if (!job.comm.agree_on(std::hash<std::string>()(fmt::format("{}", points.feature_names))))
    refuse("the columns of {} differ between ranks; give every rank the same", name);
  return source;
}

Layout layout_of(const Job& job, const char* command, const Coefficients& coefficients) {
  Layout layout(job.comm);
  add_header(layout, command, coefficients.phases);
  add_coefficients(layout, coefficients);
  return layout;
}

py::tuple cluster(const Points& points, const ClusterOptions& options, const py::object& run) {
  return run_released(run, all_settings(options), [&](Job& job) {
    const auto source = named_source(job, points);
    const Clustering clustering = cluster_points(job, *source, options);
    Layout layout = layout_of(job, "cluster", clustering.coefficients);
    add_self_expression(layout, clustering.coefficients);
    add_clustering(layout, clustering);
    add_options(layout, options);
    add_geometry(layout, *source, clustering.labels);
    return gather_result(layout);
  });
}

py::tuple solve(const Points& points, const SolveOptions& options, const py::object& run) {
  return run_released(run, describe(options), [&](Job& job) {
    const Coefficients coefficients = solve_points(job, *named_source(job, points), options);
    return gather_result(layout_of(job, "solve", coefficients));
  });
}

py::tuple regress(const Points& atoms, const Points& targets, const RegressOptions& options,
                  const py::object& run) {
  return run_released(run, all_settings(options), [&](Job& job) {
    const auto dictionary = named_source(job, atoms, "`atoms`");
    const Coefficients coefficients =
        regress_targets(job, *dictionary, *named_source(job, targets, "`targets`"), options);
    return gather_result(layout_of(job, "regress", coefficients));
  });
}

py::tuple predict(const Points& points, py::object stored, Missing missing, const py::object& run) {
  const PythonStore store(std::move(stored));
  FittedModel model = read_fitted_model(store);
  model.preprocessing.prepared.options.missing = missing;
  return run_released(
      run, describe(model.model) + store.text("input_identity") + (missing == Missing::skip ? "skip" : ""),
      [&](Job& job) {
        const std::span namings(&points.feature_names, points.feature_names.empty() ? 0 : 1);
        const Prediction prediction = predict_points(job, *named_source(job, points), model, namings);
        Layout layout(job.comm);
        add_assignment(layout, prediction);
        return gather_result(layout);
      });
}

void translate(
    std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param): pybind11 sets the signature
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const Error& error) {
    PyErr_SetString(error.failure() == Failure::bad_input ? PyExc_ValueError : PyExc_RuntimeError, error.what());
  }
}

}  // namespace
}  // namespace ensc::python

PYBIND11_MODULE(_engine, module) {  // NOLINT: the macro's own code
  namespace python = ensc::python;
  pybind11::register_local_exception_translator(python::translate);
  python::bind_options(module);
  pybind11::class_<python::Points>(module, "Points").def_readwrite("feature_names", &python::Points::feature_names);
  module.def("dense_points", python::dense_points).def("sparse_points", python::sparse_points);
  module.def("cluster", python::cluster)
      .def("solve", python::solve)
      .def("regress", python::regress)
      .def("predict", python::predict);
  module.attr("version") = ENSC_VERSION;
  module.attr("mpi_library") = ensc::Communicator::library();
}
