#include "pipeline/regress.hpp"

#include "comm/node_team.hpp"
#include "core/sampling.hpp"
#include "data/survey.hpp"
#include "job/open_points.hpp"
#include "job/prepared_atoms.hpp"
#include "job/validate.hpp"
#include "kernels/products.hpp"
#include "solver/lp.hpp"

namespace ensc {
namespace {

/// Of a target's length: a smaller residual is rounding.
constexpr double kConsistent = 1e-8;
/// Past this length, or under its inverse, products of products would leave the range of float32 or float64.
constexpr double kLongest = 1e30;

/// The elastic net or OMP that serves a penalty, or starts it.
Model model_for(const RegressOptions& options) {
  Model model = options.model;
  model.method = options.penalty == Penalty::lp && options.p == 0 ? Method::omp : Method::elastic_net;
  if (options.penalty != Penalty::elastic_net)
    model.lambda = options.penalty == Penalty::lp && options.p <= 1 ? 1 : 0;
  if (options.penalty == Penalty::min_norm || model.method == Method::omp) model.gamma.reset();
  return model;
}

Dictionary load_vectors(const Communicator& comm, const PointSource& source, bool normalize, MemoryNeed other_need,
                        bool is_searched) {
  Dictionary vectors =
      load_dictionary(comm, source, {false, other_need, "use fewer targets at a time, or more nodes", is_searched});
  set_scales(comm, vectors, normalize);
  if (const double longest = vectors.atoms.longest; longest > kLongest || (longest > 0 && longest < 1 / kLongest)) {
    refuse(
        "the longest vector of {} has length {:.1e}, outside the limits of 1e-30 to 1e30; rescale it, or give "
        "`normalize`",
        source.name(), longest);
  }
  return vectors;
}

void report_inconsistent(const Communicator& comm, const Coefficients& result, const Atoms& targets) {
  Index count = 0;
  for (Index i = 0; i < result.rows.rows(); ++i) {
    count +=
        result.residual[i] > kConsistent * rows_of(targets, std::array{static_cast<Id>(result.first + i)}).norm()
            ? 1
            : 0;
  }
  if (count = comm.total(count); count > 0) {
    comm.warn(Note::Topic::inconsistent_system,
              fmt::format(
                  "A c = b is inconsistent for {} of {} targets; they get the least-squares solution of least norm",
                  count, result.targets));
  }
}

}  // namespace

std::string describe(const RegressOptions& options) {
  const Model model = model_for(options);
  if (options.penalty == Penalty::min_norm) return "min-norm";
  if (options.penalty == Penalty::elastic_net || model.method == Method::omp) return describe(model, false);
  return fmt::format("lp, p {}, gamma {}", options.p, *model.gamma);
}

std::string all_settings(const RegressOptions& options) {
  return fmt::format("{}, penalty {}, p {}, normalize {}, nonzeros {}", describe(options.model),
                     static_cast<int>(options.penalty), options.p, options.normalize, options.model.nonzeros);
}

Coefficients regress_targets(Job& job, const PointSource& atom_source, const PointSource& target_source,
                             const RegressOptions& options) {
  validate(options);
  if (atom_source.features() != target_source.features()) {
    refuse("the atoms of {} have {} features, but the targets of {} have {}; check which axis holds the points",
           atom_source.name(), atom_source.features(), target_source.name(), target_source.features());
  }
  const Communicator& comm = job.comm;
  const Model model = model_for(options);
  const bool dense = model.lambda == 0;
  job.clock.enter("load");
  require_supported_shape(atom_source);
  MemoryNeed need =
      budget::solver(comm, model, atom_source.points(), atom_source.features(), target_source.points());
  if (dense) need += budget::coefficients(comm, target_source.points(), static_cast<double>(atom_source.points()));
  const Dictionary dictionary = load_vectors(comm, atom_source, options.normalize, need, true);
  const Dictionary targets = load_vectors(comm, target_source, options.normalize, need, false);
  if (dictionary.atoms.longest == 0)
    refuse("every atom of {} is zero; give a dictionary that holds data", atom_source.name());
  const std::uint64_t identity = scramble(dictionary.identity) + targets.identity;
  job.journal.open(
      fmt::format("data {:016x}\nregress {}, normalize {}", identity, describe(options), options.normalize));

  job.clock.enter("prepare");
  // Ordering the atoms pays only over many searches, and dense rows need them in input order.
  const Slots slots =
      assign_slots(comm, dictionary.atoms, nullptr, !dense && targets.atoms.count >= tuning::kLeastTargetsToOrder);
  const std::vector<Id> numbers = first_ids(targets.atoms.count);
  const bool is_lp = options.penalty == Penalty::lp;
  NodeTeam team(comm);
  PreparedAtoms prepared(job, dictionary.atoms, slots.ids, targets.atoms);
  const BatchSolver solver =
      is_lp && options.p > 1
          ? convex_lp_solver(dictionary.atoms, slots.ids, targets.atoms, options.p, *model.gamma, team)
      : is_lp && options.p > 0 && options.p < 1 ? concave_lp_solver(prepared.problem(model), options.p)
                                                : prepared.solver(model);
  std::vector<Solution> solutions = prepared.solve(solver, {numbers, dictionary.atoms.count, "regress"});

  job.clock.enter("collect");
  Coefficients result =
      collect_coefficients(comm, std::move(solutions), numbers, targets.atoms.count, dictionary.atoms.count);
  result.model = model;
  result.missing_points = std::ssize(targets.missing);
  if (!dictionary.missing.empty())
    comm.note(fmt::format("{} atoms are missing in every feature, and go unused", dictionary.missing.size()));
  result.input_identity = identity;
  if (options.penalty == Penalty::min_norm) report_inconsistent(comm, result, targets.atoms);
  if (is_lp && options.p > 0 && options.p < 1)
    comm.note(
        "with p < 1 the problem is not convex: each row is a local solution, which may not be the global one");
  result.phases = job.clock.report();
  return result;
}

}  // namespace ensc
