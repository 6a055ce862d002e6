#include "job/describe.hpp"

#include <fmt/format.h>

#include "core/model.hpp"

namespace ensc {

std::string describe(const Model& model, bool self_expression) {
  if (model.method == Method::omp) return fmt::format("omp, nonzeros {}", model.nonzeros);
  const std::string weight = model.gamma   ? fmt::format("gamma {}", *model.gamma)
                             : model.alpha ? fmt::format("alpha {}", *model.alpha)
                                           : "alpha auto";
  return fmt::format("lambda {}, {}{}", model.lambda, weight,
                     model.lambda == 0 && self_expression ? fmt::format(", nonzeros {}", model.nonzeros) : "");
}

std::string describe(const PrepareOptions& options) {
  if (options == PrepareOptions()) return "";
  return fmt::format(", transform {}, top features {}, smooth {}, missing {}", name_of(options.transform),
                     options.top_features, options.smooth, options.missing == Missing::skip ? "skip" : "refuse");
}

std::string describe(const SolveOptions& options) {
  return fmt::format("{}, affine {}, reduce {}, seed {}{}{}", describe(options.model), options.affine,
                     options.reduce, options.seed, options.search == Search::local ? ", search local" : "",
                     describe(options.prepare));
}

std::string describe(const ClusterOptions& options) {
  return fmt::format("{}, k {}, max-clusters {}, affinity {}, eigenvectors {}, restarts {}",
                     describe(static_cast<const SolveOptions&>(options)), options.clusters.value_or(0),
                     options.max_clusters, options.affinity ? options.affinity->name() : "auto",
                     options.eigenvectors.value_or(0), options.restarts);
}

}  // namespace ensc
