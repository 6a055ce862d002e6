#include "cluster/choice/models.hpp"

namespace ensc {
namespace {

constexpr std::array kSampledAlphas{3.0, 10.0, 50.0, 200.0, 1000.0, 5000.0, 20000.0};
/// Lambda 1 would leave nearly parallel points tied.
constexpr std::array kRaisedLambdas{0.99999999, 0.9999999, 0.999999, 0.99999, 0.9999, 0.999, 0.99};
/// The highest is worth taking if it shortens rows so many times, even if they stay long.
constexpr double kRidgeExcess = 8;

}  // namespace

Model with_short_rows(Solver& solver, Model model, Search search, const Rules& rules) {
  const double longest = solver.sample_support(model, search);
  if (longest <= rules.short_support) return model;
  // From the top down, since long rows are slow to sample.
  for (Model raised = model; const double lambda : kRaisedLambdas) {
    raised.lambda = lambda;
    const double enough = lambda == kRaisedLambdas[0] ? longest / kRidgeExcess : 0;
    if (solver.sample_support(raised, search) > std::max(rules.short_support, enough)) break;
    model = raised;
  }
  return model;
}

Model choose_model(Solver& solver, const SolveOptions& options, const Rules& rules) {
  Model model = options.model;
  if (model.alpha || model.gamma || model.method == Method::omp) return model;
  model.alpha = kSampledAlphas[0];
  if (!model.lambda) model = with_short_rows(solver, model, options.search, rules);
  const double wanted = std::min(rules.own_support, rules.own_filling * real(solver.dimension()));
  for (double last = 0; const double alpha : kSampledAlphas) {
    const double last_alpha = *std::exchange(model.alpha, alpha);
    const double support = std::max(solver.sample_support(model, options.search), 1.0);
    if (support > wanted) {
      if (last == 0) break;
      const double between =
          last_alpha * std::pow(alpha / last_alpha, std::log(wanted / last) / std::log(support / last));
      model.alpha = std::stod(fmt::format("{:.2g}", between));
      break;
    }
    last = support;
  }
  return model;
}

}  // namespace ensc
