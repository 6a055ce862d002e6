#include "options/describe.hpp"

#include <fmt/format.h>

#include "options/model.hpp"

namespace ensc {

std::string describe(const Model& model, bool self_expression) {
  if (model.method == Method::omp) return fmt::format("omp, nonzeros {}", model.nonzeros);
  const std::string weight = model.gamma   ? fmt::format("gamma {}", *model.gamma)
                             : model.alpha ? fmt::format("alpha {}", *model.alpha)
                                           : "alpha auto";
  return fmt::format("lambda {}, {}{}", model.l1_ratio(), weight,
                     model.l1_ratio() == 0 && self_expression ? fmt::format(", nonzeros {}", model.nonzeros) : "");
}

std::string describe(const RegressOptions& options) {
  const Model model = model_for(options);
  if (options.penalty == Penalty::min_norm) return "min-norm";
  if (options.penalty == Penalty::elastic_net || model.method == Method::omp) return describe(model, false);
  return fmt::format("lp, p {}, gamma {}", options.p, *model.gamma);
}

}  // namespace ensc
