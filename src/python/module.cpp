#include <pybind11/stl.h>

#include "base/scope_exit.hpp"
#include "base/stopwatch.hpp"
#include "ensc/ensc.hpp"
#include "options/settings.hpp"
#include "python/arrays.hpp"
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
template <class Work>
py::tuple run_released(const py::object& run, Work work) {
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
                               run.attr("note")(py::bytes(note.text().data(), note.text().size()),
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
    MPI_Comm comm = handle ? Communicator::from_integer(*handle) : MPI_COMM_NULL;
    const auto found = work(comm, options);
    result = gather_result(layout_of(Communicator(comm, {1, {}, {}, {}}), found));
  } catch (const Error&) {
    if (!raised) throw;
  }
  if (raised) std::rethrow_exception(raised);
  return to_python(std::move(result));
}

/// Options as text, by their names in the library.
using Given = std::map<std::string, std::string>;

/// Options without effect become warnings of the run.
template <class Options>
Options options_from(const Given& given, const py::object& run) {
  Options options;
  const OptionTable table = table_of(options);
  GivenOptions names;
  for (const auto& [name, text] : given) option_named(table, *names.insert(name).first).set(text);
  for (const std::string& warning : check_idle_options(table_of(options), names))
    run.attr("note")(py::bytes(warning), true);
  return options;
}

template <class Options>
std::vector<std::string> option_names() {
  Options options;
  std::vector<std::string> names;
  std::ranges::transform(table_of(options), std::back_inserter(names), &Option::name);
  return names;
}

py::tuple cluster(const Points& points, const Given& given, const py::object& run) {
  const auto options = options_from<ClusterOptions>(given, run);
  return run_released(
      run, [&](MPI_Comm comm, const RunOptions& how) { return ensc::cluster(comm, points.view, options, how); });
}

py::tuple solve(const Points& points, const Given& given, const py::object& run) {
  const auto options = options_from<SolveOptions>(given, run);
  return run_released(
      run, [&](MPI_Comm comm, const RunOptions& how) { return ensc::solve(comm, points.view, options, how); });
}

py::tuple regress(const Points& atoms, const Points& targets, const Given& given, const py::object& run) {
  const auto options = options_from<RegressOptions>(given, run);
  return run_released(run, [&](MPI_Comm comm, const RunOptions& how) {
    return ensc::regress(comm, atoms.view, targets.view, options, how);
  });
}

py::tuple predict(const Points& points, py::object stored, const Given& given, const py::object& run) {
  const PythonStore store(std::move(stored));
  FittedModel model = read_fitted_model(store);
  model.preprocessing.prepared.options.missing = options_from<SolveOptions>(given, run).prepare.missing;
  return run_released(
      run, [&](MPI_Comm comm, const RunOptions& how) { return ensc::predict(comm, points.view, model, how); });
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
  module.attr("options") =
      std::map<std::string, std::vector<std::string>>{{"cluster", python::option_names<ensc::ClusterOptions>()},
                                                      {"solve", python::option_names<ensc::SolveOptions>()},
                                                      {"regress", python::option_names<ensc::RegressOptions>()}};
  pybind11::class_<python::Points>(module, "Points")
      .def("name_features", [](python::Points& points, std::vector<std::string> names) {
        points.view = points.view.named(std::move(names));
      });
  module.def("dense_points", python::dense_points).def("sparse_points", python::sparse_points);
  module.def("cluster", python::cluster)
      .def("solve", python::solve)
      .def("regress", python::regress)
      .def("predict", python::predict);
  module.attr("version") = ENSC_VERSION;
  module.attr("mpi_library") = ensc::Communicator::library();
}
