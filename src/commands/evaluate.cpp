#include "cluster/graph/affinity.hpp"
#include "cluster/scores/preservation.hpp"
#include "cluster/scores/theory.hpp"
#include "commands/commands.hpp"
#include "commands/open_points.hpp"
#include "points/source/survey.hpp"
#include "solve/screen/screen.hpp"

namespace ensc {

Evaluation evaluate_result(Job& job, const PointSource& source, const Truth& truth, const StoredResult& result,
                           bool theory) {
  const Communicator& comm = job.comm;
  if (std::ssize(truth.classes) != source.points() ||
      std::ranges::any_of(truth.classes, [&](Id known) { return known >= std::ssize(truth.names); }))
    refuse("the known labels must give each of the {} points of {} one of their names", source.points(),
           source.name());
  Evaluation found;
  if (!result.labels.empty()) {
    if (std::ssize(result.labels) != source.points())
      refuse("the result has {} labels, but {} has {} points; give the input that it was made from",
             result.labels.size(), source.name(), source.points());
    found.scores = score_labels(result.labels, truth.classes);
  }
  const Coefficients* coefficients = result.coefficients ? &*result.coefficients : nullptr;
  if (theory && (coefficients == nullptr || coefficients->model.method == Method::omp ||
                 coefficients->model.l1_ratio() == 0)) {
    refuse(
        "`theory` needs the coefficients of an elastic net with lambda above 0; give a clustering or a solve with "
        "one");
  }
  if (coefficients == nullptr) {
    if (result.input_identity && *result.input_identity != identity_of(comm, source))
      refuse("the labels come from other data: the values of {} differ; give the input that they were made from",
             source.name());
    if (!result.input_identity)
      comm.warn(Note::Topic::old_model,
                "a prediction of format 1 does not record its data, so check that this is its input");
    return found;
  }
  MemoryNeed need = labels_need(source.points());
  if (theory) need += Screen::need(source.points(), coefficients->preprocessing.dimension());
  const Points points = load_solved_points(comm, source, *coefficients, in_any_form(need));
  // Copies and zero points are not in the dictionary or the graph.
  std::vector<Id> classes = truth.classes;
  const std::vector<Id> same_as = comm.gather(coefficients->same_as);
  for (Id point = 0; point < source.points(); ++point) {
    if (same_as[point] != point || points.atoms.scales[point] == 0) classes[point] = -1;
  }
  found.preservation = measure_preservation(comm, *coefficients, classes);
  const Partition partition(comm, source.points());
  const SparseRows affinity =
      result.affinity
          ? *result.affinity
          : graph_of(comm, partition, {{links_of(comm, partition, CoefficientRows::of(coefficients->rows), {})}})
                .weights();
  found.connectivity = measure_connectivity(comm, affinity, classes, std::ssize(truth.names));
  if (theory)
    found.guarantees =
        check_theory(comm, points.atoms, classes, comm.gather(coefficients->gamma), coefficients->model.l1_ratio());
  return found;
}

}  // namespace ensc
