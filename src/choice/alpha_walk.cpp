#include "choice/alpha_walk.hpp"

namespace ensc {

AlphaWalk::AlphaWalk(Job& job, const PointSet& points, const Model& model, const Coefficients* solved, bool keep)
    : job_(job),
      points_(points),
      solved_(solved),
      keep_(keep),
      prepared_(job, points.atoms(), points.ids()),
      models_(models(model)) {}

std::vector<Model> AlphaWalk::models(const Model& model) {
  if (model.alpha || model.gamma || model.method == Method::omp) return {model};
  std::vector<Model> models;
  for (const double alpha : {3, 10, 50, 200, 1000, 5000, 20000}) models.emplace_back(model).alpha = alpha;
  return models;
}

bool AlphaWalk::is_dense(double mean_support, double last_mean_support) {
  return last_mean_support > 0 && mean_support > 32 &&
         (mean_support > 1.5 * last_mean_support || (mean_support > 100 && mean_support > last_mean_support));
}

std::shared_ptr<Solve> AlphaWalk::solve(std::size_t step) {
  if (step < solves_.size()) return solves_[step];
  const auto next = std::make_shared<Solve>();
  next->model = models_[step];
  next->solutions = solved_ != nullptr
                        ? points_.by_slot(*solved_)
                        : prepared_.solve(next->model, step == 0 ? nullptr : &solves_.back()->solutions,
                                          step == 0 && models_.size() > 1);
  if (!keep_ && step > 0) solves_.back().reset();
  job_.clock.enter("affinity");
  const Index slots = points_.partition().rows();
  next->linked = BitSet(slots);
  Index nonzeros = 0;
  for (Index i = 0; i < std::ssize(next->solutions); ++i) {
    const std::vector<Id>& atoms = next->solutions[i].atoms;
    if (!atoms.empty()) next->linked.add(points_.partition().mine().begin + i);
    for (const Id atom : atoms) next->linked.add(points_.slot_of(atom));
    nonzeros += std::ssize(atoms);
  }
  job_.comm.merge(next->linked.words());
  next->mean_support = static_cast<double>(job_.comm.total(nonzeros)) / static_cast<double>(slots);
  return solves_.emplace_back(next);
}

void AlphaWalk::walk(const std::function<double(const std::shared_ptr<Solve>&)>& score) {
  double best = -HUGE_VAL;
  double last_support = 0;
  int doubts = 0;  // two clear falls end the walk, and so do three steps without a rise
  for (std::size_t step = 0; step < models_.size() && doubts < 6; ++step) {
    const std::shared_ptr<Solve> current = solve(step);
    const double now = score(current);
    doubts = now > best + 1e-4 ? 0 : doubts + (now < best - 0.02 ? 3 : 2);
    best = std::max(best, now);
    if (is_dense(current->mean_support, std::exchange(last_support, current->mean_support))) break;
  }
}

}  // namespace ensc
