#include "cluster/choice/walk_plan.hpp"

#include "cluster/choice/rules.hpp"

namespace ensc {
namespace {

/// Points that differ little all enter each other's rows, until the ridge, 1 - lambda, is as small as their
/// differences. Rows that are long for another reason do not shorten as lambda rises.
double choose_lambda(Solver& prepared, Model model, Search search) {
  const double highest = rules::kRaisedLambdas.back();
  const double usual = model.l1_ratio();
  const auto support_at = [&](double lambda) {
    model.lambda = lambda;
    return prepared.sample_support(model, search);
  };
  const double longest = support_at(usual);
  if (longest <= rules::kLongRow || support_at(highest) * rules::kRidgeExcess > longest) return usual;
  // From the top down, since long rows are slow to sample.
  auto lambda = rules::kRaisedLambdas.rbegin();
  while (lambda + 1 != rules::kRaisedLambdas.rend() && support_at(lambda[1]) <= rules::kShortRow) ++lambda;
  return *lambda;
}

}  // namespace

WalkPlan plan_walk(Job& job, Solver& prepared, const Slots& points, const ClusterOptions& options) {
  Model model = options.model;
  WalkPlan plan{{}, options.search, ""};
  if (model.alpha || model.gamma || model.method == Method::omp) {
    plan.models = {model};
    return plan;
  }
  if (std::ssize(points.ids()) >= rules::kLeastExploredLocally &&
      points.atoms().dimension >= rules::kLeastLocalDimension)
    plan.search = Search::local;
  model.alpha = rules::kAlphas[0];
  if (!model.lambda) model.lambda = choose_lambda(prepared, model, plan.search);
  if (model.l1_ratio() != options.model.l1_ratio()) {
    job.comm.note(fmt::format("many points are nearly parallel, so lambda is {}, which keeps their rows short",
                              model.l1_ratio()));
    plan.purpose = fmt::format(", lambda {}", model.l1_ratio());
  }
  for (const double alpha : rules::kAlphas) plan.models.emplace_back(model).alpha = alpha;
  return plan;
}

}  // namespace ensc
