#include "options/validate.hpp"

#include <charconv>
#include <cmath>

#include "base/fail.hpp"
#include "options/table.hpp"

namespace ensc {
namespace {

constexpr int kMostNeighbours = 1000;

template <class Options>
void require_within_limits(Options options) {
  for (const Option& option : table_of(options)) {
    const std::optional<Attribute> value = option.member.value();
    if (!value || std::holds_alternative<std::string>(*value)) continue;
    const double number = std::holds_alternative<Index>(*value) ? static_cast<double>(std::get<Index>(*value))
                                                                : std::get<double>(*value);
    const auto [least, most, in_words] = option.limits;
    if (number >= least && number <= most) continue;
    refuse("`{}` must {}, not {}", option.name,
           in_words != nullptr ? in_words
           : most == HUGE_VAL  ? fmt::format("be at least {}", least)
                               : fmt::format("lie between {} and {}", least, most),
           number);
  }
  if (options.model.alpha && options.model.gamma) refuse("give `alpha` or `gamma`, not both");
}

void require_gamma_for_ridge(const Model& model) {
  if (model.l1_ratio() == 0 && !model.gamma)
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
  require_within_limits(options);
  if (options.model.method == Method::elastic_net) {
    require_gamma_for_ridge(options.model);
  } else if (options.model.alpha || options.model.gamma) {
    refuse("`method` omp takes `nonzeros`, not `alpha` or `gamma`");
  }
  if (options.search == Search::local && (options.model.method == Method::omp || options.model.l1_ratio() == 0))
    refuse("`search` local serves only the elastic net with `lambda` above 0; leave it out");
}

void validate(const ClusterOptions& options) {
  require_within_limits(options);
  validate(static_cast<const SolveOptions&>(options));
  if (options.eigenvectors && options.eigenvectors < options.clusters)
    refuse("`eigenvectors` must be at least the number of clusters, {}, not {}", *options.clusters,
           *options.eigenvectors);
  if (const auto& affinity = options.affinity; affinity && affinity->kind != Affinity::Kind::sym) {
    if (affinity->count < 1 || (affinity->kind == Affinity::Kind::knn && affinity->count > kMostNeighbours)) {
      refuse("`affinity` {} is out of range: K is at least 1, and at most {} for knn", affinity->name(),
             kMostNeighbours);
    }
  }
}

void validate(const RegressOptions& options) {
  const Model& model = options.model;
  require_within_limits(options);
  if (options.penalty == Penalty::elastic_net) {
    require_gamma_for_ridge(model);
    if (!model.alpha && !model.gamma) refuse("the elastic net needs `gamma` or `alpha`, such as `alpha` 50");
    return;
  }
  if (model.alpha) refuse("`alpha` serves only the elastic net; give `gamma`");
  if (options.penalty == Penalty::min_norm) return;
  if (options.p > 0 && !model.gamma) refuse("`penalty` lp needs `gamma`, such as `gamma` 10");
}

}  // namespace ensc
