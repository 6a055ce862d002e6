#include "options/table.hpp"

#include "base/fail.hpp"
#include "options/model.hpp"

namespace ensc {
namespace {

using enum Option::Effect;

constexpr int kMostClusters = 4096;

void add(OptionTable& table, const char* group, OptionTable rows) {
  for (Option& row : rows) table.emplace_back(std::move(row)).group = group;
}

std::string idle_if(bool is_idle, const char* reason) { return is_idle ? reason : ""; }

/// What a model leaves without effect.
struct Idle {
  std::string lambda;
  std::string gamma;
  bool cuts_rows;
  bool runs_orgen;
};

void add_model(OptionTable& table, Model& model, const Idle& idle) {
  add(table, "Model",
      {{"lambda",
        model.lambda,
        coefficients,
        "L",
        "weight of l1 against l2, from 0 (ridge) to 1 (LASSO) (default 0.9, which cluster may raise)",
        {0, 1},
        idle.lambda},
       {"alpha",
        model.alpha,
        coefficients,
        "A|auto",
        "how closely to fit, above 1; higher gives more nonzeros (default: auto for cluster, 50 for solve)",
        {std::nextafter(1.0, 2), 1e8,
         "be above 1, where the solution is zero, and at most 1e8 (3 to 1000 is usual)"}},
       {"gamma",
        model.gamma,
        coefficients,
        "G",
        "one weight of the fit for all points, in place of `alpha`",
        {1e-30, 1e30},
        idle.gamma},
       {"nonzeros",
        model.nonzeros,
        coefficients,
        "K",
        "entries per row for OMP, and for clustering with `lambda` 0",
        {1},
        idle_if(!idle.cuts_rows, "on this model, whose rows are never cut")}});
  SolverOptions& solver = model.solver;
  const std::string no_orgen = idle_if(!idle.runs_orgen, "where no elastic net is solved");
  add(table, "Solver (changes the speed, not the answer)",
      {{"first_active",
        solver.first_active,
        speed,
        "N",
        "atoms in the first active set (default: by the dimension)",
        {0},
        no_orgen},
       {"active_limit",
        solver.active_limit,
        speed,
        "N",
        "most atoms in an active set; grows when it leaves no room (default: by the support)",
        {0},
        no_orgen},
       {"subsolver",
        {solver.subsolver, {"feature-sign", "lars", "gpsr"}},
        speed,
        "",
        "for ORGEN's small problem",
        {},
        no_orgen}});
}

}  // namespace

OptionTable table_of(SolveOptions& options) {
  OptionTable table;
  PrepareOptions& prepare = options.prepare;
  add(table, "Preparing the values",
      {{"smooth",
        prepare.smooth,
        coefficients,
        "R",
        "average each pixel of a cube over the valid ones within R rows and columns",
        {0, 25}},
       {"transform",
        {prepare.transform, {"none", "log-counts", "tfidf", "standardize"}},
        coefficients,
        "",
        "log-counts for cells, tfidf for text, standardize for features in different units"},
       {"top_features", prepare.top_features, coefficients, "N", "keep only the N most variable features", {0}},
       {"missing",
        {prepare.missing, {"refuse", "skip"}},
        coefficients,
        "",
        "skip leaves partly missing points unassigned"}});
  add(table, "Self-expression",
      {{"method",
        {options.model.method, {"elastic-net", "omp"}},
        coefficients,
        "",
        "omp is orthogonal matching pursuit"},
       {"search",
        {options.search, {"exact", "local"}},
        coefficients,
        "",
        "local is approximate, and takes linear time"},
       {"affine", options.affine, coefficients, "", "the subspaces need not pass through the origin"},
       {"reduce", options.reduce, coefficients, "D", "first project onto the top D uncentred principal axes", {0}},
       {"seed", options.seed, later_steps, "S", "of all random choices (default 0)"}});
  const bool is_greedy = options.model.method == Method::omp;
  const bool runs_orgen = !is_greedy && !has_closed_form(options.model);
  add_model(table, options.model, {idle_if(is_greedy, "with `method` omp"), "", !runs_orgen, runs_orgen});
  return table;
}

OptionTable table_of(ClusterOptions& options) {
  OptionTable table;
  add(table, "Clustering",
      {{"clusters",
        options.clusters,
        later_steps,
        "N|auto",
        "the number of clusters, or auto to estimate it",
        {1, kMostClusters, "lie between 1 and the limit of 4096"}},
       {"max_clusters",
        options.max_clusters,
        later_steps,
        "N",
        "the most that `clusters` auto considers",
        {2, kMostClusters},
        idle_if(options.clusters.has_value(), "without `clusters` auto")},
       {"affinity", options.affinity, later_steps, "sym|top:K|knn:K|auto",
        "how coefficients become a graph (default auto)"},
       {"eigenvectors",
        options.eigenvectors,
        later_steps,
        "M|auto",
        "use only the plain spectral step, with so many, at least k (default auto)",
        {1, 2 * kMostClusters}},
       {"restarts", options.restarts, later_steps, "N", "restarts of k-means", {1, 10000}}});
  std::ranges::move(table_of(static_cast<SolveOptions&>(options)), std::back_inserter(table));
  return table;
}

OptionTable table_of(RegressOptions& options) {
  OptionTable table;
  add(table, "Regression",
      {{"penalty",
        {options.penalty, {"elastic-net", "min-norm", "lp"}},
        coefficients,
        "",
        "what to minimise with the misfit"},
       {"p",
        options.p,
        coefficients,
        "P",
        "for `penalty` lp: 0, a positive number, or inf",
        {0, HUGE_VAL, "be 0 or more, or inf"},
        idle_if(options.penalty != Penalty::lp, "without `penalty` lp")},
       {"normalize", options.normalize, coefficients, "", "scale atoms and targets to unit length"}});
  const bool is_greedy = model_for(options).method == Method::omp;
  add_model(table, options.model,
            {idle_if(options.penalty != Penalty::elastic_net, "on this `penalty`"),
             idle_if(is_greedy || options.penalty == Penalty::min_norm, "on this `penalty`"), is_greedy,
             !is_greedy && options.model.lambda != 0});
  return table;
}

void Option::set(const std::string& text) const {
  if (!member.set(text)) refuse("`{}` cannot be '{}'; give {}", name, text, member.wanted());
}

const Option& option_named(const OptionTable& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Option::name);
  if (found == table.end()) refuse("there is no option `{}` here", name);
  return *found;
}

}  // namespace ensc
