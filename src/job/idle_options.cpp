#include "job/idle_options.hpp"

#include "core/fail.hpp"

namespace ensc {
namespace {

struct Checker {
  const GivenOptions& given;
  std::vector<std::string> warnings{};

  void warn_if(bool idle, const char* option, std::string_view reason) {
    if (idle && given.contains(option)) warnings.push_back(fmt::format("`{}` has no effect {}", option, reason));
  }
  void refuse_lambda_if(bool idle, std::string_view model) const {
    if (idle && given.contains("lambda"))
      refuse("`lambda` serves only the elastic net, not {}; leave it out", model);
  }
  void check_solver(bool cuts_rows, bool solves_elastic_net) {
    warn_if(!cuts_rows, "nonzeros", "on this model, whose rows are never cut");
    for (const char* option : {"first_active", "active_limit", "subsolver"})
      warn_if(!solves_elastic_net, option, "where no elastic net is solved");
  }
  void check_self_expression(const Model& model, bool reuses_solve) {
    refuse_lambda_if(model.method == Method::omp, "`method` omp");
    const bool runs_orgen = model.method == Method::elastic_net && model.lambda != 0 && !reuses_solve;
    check_solver(!runs_orgen, runs_orgen);
  }
};

}  // namespace

std::vector<std::string> check_idle_options(const SolveOptions& options, const GivenOptions& given) {
  Checker checker{given};
  checker.check_self_expression(options.model, false);
  return checker.warnings;
}

std::vector<std::string> check_idle_options(const ClusterOptions& options, const GivenOptions& given,
                                            bool reuses_solve) {
  Checker checker{given};
  checker.check_self_expression(options.model, reuses_solve);
  checker.warn_if(options.clusters.has_value(), "max_clusters", "without `clusters` auto");
  return checker.warnings;
}

std::vector<std::string> check_idle_options(const RegressOptions& options, const GivenOptions& given) {
  if (given.contains("p") != (options.penalty == Penalty::lp))
    refuse("`p` and `penalty` lp go together; give both");
  Checker checker{given};
  const bool is_greedy = options.penalty == Penalty::lp && options.p == 0;
  checker.refuse_lambda_if(options.penalty != Penalty::elastic_net, "this `penalty`");
  checker.check_solver(is_greedy, !is_greedy && options.model.lambda != 0);
  checker.warn_if(is_greedy || options.penalty == Penalty::min_norm, "gamma", "on this `penalty`");
  return checker.warnings;
}

}  // namespace ensc
