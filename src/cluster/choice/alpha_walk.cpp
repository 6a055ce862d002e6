#include "cluster/choice/alpha_walk.hpp"

#include "base/random.hpp"
#include "base/sampling.hpp"
#include "cluster/graph/affinity.hpp"
#include "options/describe.hpp"
#include "solve/local/true_violations.hpp"

namespace ensc {

AlphaWalk::AlphaWalk(Job& job, const Slots& points, const ClusterOptions& options, const Coefficients* solved,
                     std::string variant)
    : job_(job),
      points_(points),
      solved_(solved),
      prepared_(job, points.atoms(), points.ids()),
      plan_(plan_walk(job, prepared_, points, options)),
      variant_(std::move(variant)) {
  if (solved != nullptr || std::ssize(points.ids()) <= Solver::kLeastSampledPoints) return;
  // The walk ends at these rows, if no misfit ends it sooner.
  std::vector<rules::Step> steps;
  while (steps.size() < size() && rules::walks_on(steps)) {
    const double support = prepared_.sample_support(model(steps.size()), plan_.search);
    if (!steps.empty() && rules::is_too_dense(support, steps.back().mean_support)) break;
    steps.push_back({support, -static_cast<double>(steps.size())});
  }
  prepared_.require_room(std::span(plan_.models).first(steps.size()), plan_.search);
}

AlphaWalk::AlphaWalk(const AlphaWalk& whole, const Slots& fewer)
    : job_(whole.job_),
      points_(fewer),
      solved_(nullptr),
      prepared_(job_, fewer.atoms(), fewer.ids()),
      plan_(whole.plan_),
      variant_(whole.variant_) {
  std::uint64_t hash = 0;
  for (const Id point : fewer.ids()) hash += scramble(point);
  variant_ += fmt::format(", points {:016x}", hash);
  plan_.purpose += ", without near copies";
}

std::string AlphaWalk::name(std::size_t step) const { return describe(model(step)); }

Solve& AlphaWalk::solve(std::size_t step) {
  const auto after = solves_.lower_bound(step);
  if (after != solves_.end() && after->first == step) return after->second;
  const std::vector<Solution>* starts = after == solves_.begin() ? nullptr : &std::prev(after)->second.solutions;
  return solves_[step] = summarise(
             solved_ != nullptr ? solutions_of(*solved_, points_)
                                : prepared_.solve({model(step), plan_.search, starts, plan_.purpose, variant_}));
}

bool AlphaWalk::finish(std::size_t step, Search search) {
  const bool is_explored = solves_.contains(step) || search == plan_.search;
  if (solved_ != nullptr || (is_explored && std::exchange(solve(step).is_finished, true))) return false;
  std::vector<Solution>* starts = is_explored ? &solve(step).solutions : nullptr;
  if (search == Search::local)
    measure_true_violations(job_.comm, points_.atoms(), points_.ids(), model(step).l1_ratio(), *starts);
  if (search == plan_.search) return false;
  for (Index i = 0; is_explored && i < std::ssize(*starts); ++i)
    (*starts)[i].facts.nearest = 0;  // a nearer atom may lie elsewhere
  Solve exact = summarise(prepared_.solve({model(step), search, starts, plan_.purpose, variant_}));
  exact.is_finished = true;
  judge_.reset();
  solves_[step] = std::move(exact);
  return true;
}

std::size_t AlphaWalk::last_sparse_step() {
  std::size_t step = 0;
  while (step + 1 < std::min(size(), rules::kUsualSteps) &&
         prepared_.sample_support(model(step + 1), plan_.search) <= rules::kMostSparseSupport)
    ++step;
  return step;
}

Solve AlphaWalk::summarise(std::vector<Solution> solutions) const {
  const auto in_affinity = job_.clock.time("affinity");
  Solve next{std::move(solutions), BitSet(), 0, false};
  const Index slots = points_.partition().rows();
  next.linked = BitSet(slots);
  Index nonzeros = 0;
  for (Index i = 0; i < std::ssize(next.solutions); ++i) {
    const std::vector<Id>& atoms = next.solutions[i].atoms;
    if (!atoms.empty()) next.linked.add(points_.partition().mine().begin + i);
    for (const Id atom : atoms) next.linked.add(place(points_.slot_of(atom)));
    nonzeros += std::ssize(atoms);
  }
  job_.comm.merge(next.linked.words());
  next.mean_support = static_cast<double>(job_.comm.total(nonzeros)) / static_cast<double>(slots);
  return next;
}

void AlphaWalk::walk(const std::function<std::optional<double>(std::size_t)>& visit) {
  for (std::vector<rules::Step> steps; steps.size() < size() && rules::walks_on(steps);) {
    const bool is_new = !steps.empty() && !solves_.contains(steps.size());
    if (is_new &&
        rules::is_too_dense(prepared_.sample_support(model(steps.size()), plan_.search), steps.back().mean_support))
      return;
    const double mean_support = solve(steps.size()).mean_support;
    const std::optional<double> misfit = visit(steps.size());
    if (!misfit) return;
    steps.push_back({mean_support, *misfit});
  }
}

AlphaWalk::Steps AlphaWalk::sparse_steps() const {
  Steps steps;
  for (const auto& [step, solve] : solves_) {
    if (steps.empty() || solve.mean_support <= rules::kMostSparseSupport) steps.push_back(step);
  }
  return steps;
}

Graph AlphaWalk::graph(const Steps& steps, Affinity affinity, double last_weight) {
  std::vector<CoefficientRows> solves;
  for (const std::size_t step : steps) solves.push_back(CoefficientRows::of(solve(step).solutions, points_));
  solves.back().weight = last_weight;
  const auto in_affinity = job_.clock.time("affinity");
  if (steps.size() > 1 || last_weight != 1 || affinity != rules::kJudge)
    return build_affinity(job_.comm, points_.partition(), solves, affinity);
  if (!judge_ || judge_->first != steps[0]) {
    judge_.reset();
    judge_.emplace(steps[0], build_affinity(job_.comm, points_.partition(), solves, affinity));
  }
  return judge_->second;
}

VolumeGraph AlphaWalk::weighted(Graph graph) const {
  const auto in_communities = job_.clock.time("communities");
  // Where all points have copies, only more than the usual number add weight.
  std::vector<Id> sample = spread_sample(points_.multiplicities(), 1001);
  std::ranges::sort(sample);
  const double usual = sample[sample.size() / 2];
  const Range mine = points_.partition().mine();
  std::vector<double> masses;
  for (const Id copies : points_.multiplicities().subspan(mine.begin, mine.size()))
    masses.push_back(std::max(copies / usual, 1.0));
  return {std::move(graph), masses};
}

}  // namespace ensc
