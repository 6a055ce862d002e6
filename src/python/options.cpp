#include "python/options.hpp"

#include <pybind11/stl.h>

#include "job/idle_options.hpp"

namespace ensc::python {

void bind_options(pybind11::module_& module) {
  namespace py = pybind11;
  py::enum_<Subsolver>(module, "Subsolver")
      .value("feature_sign", Subsolver::feature_sign)
      .value("lars", Subsolver::lars)
      .value("gpsr", Subsolver::gpsr);
  py::enum_<Method>(module, "Method").value("elastic_net", Method::elastic_net).value("omp", Method::omp);
  py::enum_<Search>(module, "Search").value("exact", Search::exact).value("local", Search::local);
  py::enum_<Transform>(module, "Transform")
      .value("none", Transform::none)
      .value("log_counts", Transform::log_counts)
      .value("tfidf", Transform::tfidf)
      .value("standardize", Transform::standardize);
  py::enum_<Missing>(module, "Missing").value("refuse", Missing::refuse).value("skip", Missing::skip);
  py::enum_<Penalty>(module, "Penalty")
      .value("elastic_net", Penalty::elastic_net)
      .value("min_norm", Penalty::min_norm)
      .value("lp", Penalty::lp);
  py::class_<Affinity>(module, "Affinity").def(py::init(&Affinity::parse));
  py::class_<SolverOptions>(module, "SolverOptions")
      .def(py::init<>())
      .def_readwrite("first_active", &SolverOptions::first_active)
      .def_readwrite("active_limit", &SolverOptions::active_limit)
      .def_readwrite("subsolver", &SolverOptions::subsolver);
  py::class_<Model>(module, "Model")
      .def(py::init<>())
      .def_readwrite("l1_ratio", &Model::lambda)
      .def_readwrite("alpha", &Model::alpha)
      .def_readwrite("gamma", &Model::gamma)
      .def_readwrite("method", &Model::method)
      .def_readwrite("nonzeros", &Model::nonzeros)
      .def_readwrite("solver", &Model::solver);
  py::class_<PrepareOptions>(module, "PrepareOptions")
      .def(py::init<>())
      .def_readwrite("transform", &PrepareOptions::transform)
      .def_readwrite("top_features", &PrepareOptions::top_features)
      .def_readwrite("smooth", &PrepareOptions::smooth)
      .def_readwrite("missing", &PrepareOptions::missing);
  py::class_<SolveOptions>(module, "SolveOptions")
      .def(py::init<>())
      .def_readwrite("model", &SolveOptions::model)
      .def_readwrite("affine", &SolveOptions::affine)
      .def_readwrite("reduce", &SolveOptions::reduce)
      .def_readwrite("seed", &SolveOptions::seed)
      .def_readwrite("search", &SolveOptions::search)
      .def_readwrite("prepare", &SolveOptions::prepare);
  py::class_<ClusterOptions, SolveOptions>(module, "ClusterOptions")
      .def(py::init<>())
      .def_readwrite("clusters", &ClusterOptions::clusters)
      .def_readwrite("max_clusters", &ClusterOptions::max_clusters)
      .def_readwrite("affinity", &ClusterOptions::affinity)
      .def_readwrite("eigenvectors", &ClusterOptions::eigenvectors)
      .def_readwrite("restarts", &ClusterOptions::restarts)
      .def_readwrite("may_raise_lambda", &ClusterOptions::may_raise_lambda);
  py::class_<RegressOptions>(module, "RegressOptions")
      .def(py::init<>())
      .def_readwrite("model", &RegressOptions::model)
      .def_readwrite("penalty", &RegressOptions::penalty)
      .def_readwrite("p", &RegressOptions::p)
      .def_readwrite("normalize", &RegressOptions::normalize);
  module
      .def("check_idle_options",
           [](const ClusterOptions& options, const GivenOptions& given) {
             return check_idle_options(options, given, false);
           })
      .def("check_idle_options", py::overload_cast<const SolveOptions&, const GivenOptions&>(check_idle_options))
      .def("check_idle_options", py::overload_cast<const RegressOptions&, const GivenOptions&>(check_idle_options));
}

}  // namespace ensc::python
