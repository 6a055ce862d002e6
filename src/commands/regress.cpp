#include "base/sampling.hpp"
#include "commands/commands.hpp"
#include "commands/open_points.hpp"
#include "kernels/products.hpp"
#include "options/settings.hpp"
#include "options/validate.hpp"
#include "parallel/node_team.hpp"
#include "points/source/matched_features.hpp"
#include "points/source/survey.hpp"
#include "solve/penalties/lp.hpp"
#include "solve/solver.hpp"

namespace ensc {
namespace {

/// A share of a target's length: a smaller residual is rounding.
constexpr double kConsistent = 1e-8;
/// Past this length, or under its inverse, products of products would leave the range of float32 or float64.
constexpr double kLongest = 1e30;

/// Ordering the atoms pays from this many targets on.
constexpr Index kLeastTargetsToOrder = 200;

Points load_vectors(const Communicator& comm, const PointSource& source, bool normalize, const LaterNeed& need) {
  Points vectors = hold_points(comm, source, {false, need, "use fewer targets at a time, or more nodes"});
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

Coefficients regress_targets(Job& job, const PointSource& atom_source, const PointSource& given_targets,
                             RegressOptions options) {
  validate(options);
  std::optional<MatchedFeatures> matched;
  if (const auto& names = atom_source.feature_names;
      MatchedFeatures::is_needed(given_targets, names) && !matched.emplace(given_targets, names).absent().empty())
    refuse("{} must have the feature '{}' of {}", given_targets.name(), matched->absent()[0], atom_source.name());
  const PointSource& target_source = matched ? *matched : given_targets;
  if (atom_source.features() != target_source.features()) {
    refuse("the atoms of {} have {} features, but the targets of {} have {}; check which axis holds the points",
           atom_source.name(), atom_source.features(), target_source.name(), target_source.features());
  }
  const Communicator& comm = job.comm;
  const Model model = model_for(options);
  const bool dense = model.l1_ratio() == 0;
  const auto in_load = job.clock.time("load");
  require_supported_shape(atom_source);
  const MemoryNeed dense_rows =
      collecting_need(comm, dense ? target_source.points() : 0, real(atom_source.points()));
  const LaterNeed need = [&](bool sparse) {
    return dense_rows +
           Solver::need(comm, model, atom_source.points(), atom_source.features(), target_source.points(), sparse);
  };
  const Points dictionary = load_vectors(comm, atom_source, options.normalize, need);
  const Points targets =
      load_vectors(comm, target_source, options.normalize, in_any_form(need(dictionary.atoms.is_sparse())));
  if (dictionary.atoms.longest == 0)
    refuse("every atom of {} is zero; give a dictionary that holds data", atom_source.name());
  const std::uint64_t identity = scramble(dictionary.identity) + targets.identity;
  if (job.journal != nullptr) job.journal->open(journal_key(identity, "regress" + key_of(options)));

  const auto in_prepare = job.clock.time("prepare");
  // Ordering the atoms pays only over many searches, and dense rows need them in input order.
  const Slots slots(
      comm, dictionary.atoms, {},
      !dense && targets.atoms.count >= kLeastTargetsToOrder ? SlotOrder::direction : SlotOrder::input);
  const std::vector<Id> numbers = first_ids(targets.atoms.count);
  const bool is_lp = options.penalty == Penalty::lp;
  NodeTeam team(comm);
  Solver prepared(job, dictionary.atoms, slots.ids(), targets.atoms);
  const BatchSolver solver =
      is_lp && options.p > 1
          ? convex_lp_solver(dictionary.atoms, slots.ids(), targets.atoms, options.p, *model.gamma, team)
      : is_lp && options.p > 0 && options.p < 1 ? concave_lp_solver(prepared.problem(model), options.p)
                                                : prepared.solver(model);
  std::vector<Solution> solutions = prepared.solve(solver, {numbers, dictionary.atoms.count, "regress"});

  const auto in_collect = job.clock.time("collect");
  Coefficients result =
      collect_coefficients(comm, std::move(solutions), numbers, targets.atoms.count, dictionary.atoms.count);
  result.model = options.model = model;
  result.model.lambda = model.l1_ratio();
  result.missing_points = std::ssize(targets.missing);
  if (!dictionary.missing.empty())
    comm.note(fmt::format("{} atoms are missing in every feature, and go unused", dictionary.missing.size()));
  result.input_identity = identity;
  if (options.penalty == Penalty::min_norm) report_inconsistent(comm, result, targets.atoms);
  if (is_lp && options.p > 0 && options.p < 1)
    comm.note(
        "with p < 1 the problem is not convex: each row is a local solution, which may not be the global one");
  Attributes settings = settings_in(table_of(options));
  std::erase_if(settings, [&](const auto& setting) { return setting.first == "p" && !is_lp; });
  if (is_lp) settings.emplace_back("solution", options.p == 0 ? "greedy" : options.p < 1 ? "local" : "global");
  record_job(job, "regress", std::move(settings), target_source, result);
  return result;
}

}  // namespace ensc
