#include "job/validate.hpp"

#include <charconv>
#include <cmath>

#include "core/fail.hpp"

namespace ensc {
namespace {

constexpr int kMostClusters = 4096;
constexpr int kMostSmoothing = 25;
constexpr int kMostNeighbours = 1000;

void validate_model(const Model& model) {
  if (!(model.lambda >= 0 && model.lambda <= 1)) refuse("`lambda` must lie between 0 and 1, not {}", model.lambda);
  if (model.alpha && model.gamma) refuse("give `alpha` or `gamma`, not both");
  if (model.alpha && !(*model.alpha > 1 && *model.alpha <= 1e8)) {
    refuse("`alpha` must be above 1, where the solution is zero, and at most 1e8, not {}; 3 to 1000 is usual",
           *model.alpha);
  }
  if (model.gamma && !(*model.gamma >= 1e-30 && *model.gamma <= 1e30))
    refuse("`gamma` must lie between 1e-30 and 1e30, not {}", *model.gamma);
  if (model.nonzeros < 1) refuse("`nonzeros` must be at least 1, not {}", model.nonzeros);
  if (model.solver.first_active < 0 || model.solver.active_limit < 0)
    refuse("`first_active` and `active_limit` cannot be negative");
}

void require_gamma_for_ridge(const Model& model) {
  if (model.lambda == 0 && !model.gamma)
    refuse("`lambda` 0 needs `gamma`, such as `gamma` 10, because alpha is relative to lambda");
}

}  // namespace

Affinity Affinity::parse(std::string_view text) {
  if (text == "sym") return {};
  Affinity affinity{text.starts_with("top:") ? Kind::top : Kind::knn, 0};
  if (text.starts_with("top:") || text.starts_with("knn:")) {
    const auto [end, error] = std::from_chars(text.data() + 4, text.data() + text.size(), affinity.count);
    if (error == std::errc() && end == text.data() + text.size() && affinity.count > 0) return affinity;
  }
  refuse("`affinity` must be sym, top:K, knn:K or auto, with K at least 1, not '{}'", text);
}

std::string Affinity::name() const {
  return kind == Kind::sym ? "sym" : fmt::format("{}:{}", kind == Kind::top ? "top" : "knn", count);
}

void validate(const SolveOptions& options) {
  validate_model(options.model);
  if (options.model.method == Method::elastic_net) {
    require_gamma_for_ridge(options.model);
  } else if (options.model.alpha || options.model.gamma) {
    refuse("`method` omp takes `nonzeros`, not `alpha` or `gamma`");
  }
  if (options.search == Search::local && (options.model.method == Method::omp || options.model.lambda == 0))
    refuse("`search` local serves only the elastic net with `lambda` above 0; leave it out");
  if (options.prepare.top_features < 0) refuse("`top_features` cannot be negative");
  if (options.prepare.smooth < 0 || options.prepare.smooth > kMostSmoothing)
    refuse("`smooth` must lie between 0 and {}, not {}", kMostSmoothing, options.prepare.smooth);
  if (options.reduce < 0) refuse("`reduce` cannot be negative");
}

void validate(const ClusterOptions& options) {
  validate(static_cast<const SolveOptions&>(options));
  const int clusters = options.clusters.value_or(1);
  if (clusters < 1 || clusters > kMostClusters)
    refuse("the number of clusters, `clusters`, must lie between 1 and the limit of {}, not {}", kMostClusters,
           clusters);
  if (options.max_clusters < 2 || options.max_clusters > kMostClusters)
    refuse("`max_clusters` must lie between 2 and {}, not {}", kMostClusters, options.max_clusters);
  if (options.eigenvectors && (*options.eigenvectors < clusters || *options.eigenvectors > 2 * kMostClusters)) {
    refuse("`eigenvectors` must lie between the number of clusters, {}, and {}, not {}", clusters,
           2 * kMostClusters, *options.eigenvectors);
  }
  if (const auto& affinity = options.affinity; affinity && affinity->kind != Affinity::Kind::sym) {
    if (affinity->count < 1 || (affinity->kind == Affinity::Kind::knn && affinity->count > kMostNeighbours)) {
      refuse("`affinity` {} is out of range: K is at least 1, and at most {} for knn", affinity->name(),
             kMostNeighbours);
    }
  }
  if (options.restarts < 1 || options.restarts > 10000)
    refuse("`restarts` must lie between 1 and 10000, not {}", options.restarts);
}

void validate(const RegressOptions& options) {
  const Model& model = options.model;
  validate_model(model);
  if (options.penalty == Penalty::elastic_net) {
    require_gamma_for_ridge(model);
    if (!model.alpha && !model.gamma) refuse("the elastic net needs `gamma` or `alpha`, such as `alpha` 50");
    return;
  }
  if (model.alpha) refuse("`alpha` serves only the elastic net; give `gamma`");
  if (options.penalty == Penalty::min_norm) return;
  if (!(options.p >= 0)) refuse("`p` must be 0 or more, or inf, not {}", options.p);
  if (options.p > 0 && !model.gamma) refuse("`penalty` lp needs `gamma`, such as `gamma` 10");
}

}  // namespace ensc
