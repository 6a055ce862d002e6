#include "kernels/factor.hpp"
#include "solve/penalties/lp.hpp"
#include "solve/subsolvers/dual_newton.hpp"

namespace ensc {
namespace {

using Rows = Eigen::Map<Matrix>;

/// A solve ends at this violation, or after so many proximal steps.
constexpr double kLpAim = 1e-10;
constexpr int kMostProximalSteps = 300;
/// Or after so many steps that did not cut the violation by a tenth: fewer once it is under kLpGoodEnough.
constexpr int kMostStalls = 40;
constexpr int kMostLateStalls = 3;
constexpr double kLpGoodEnough = 1e-7;
/// Newton steps in one proximal step. With few, the next proximal step is much bolder; with the most, it is shyer.
constexpr int kFewInnerSteps = 10;
constexpr int kMostInnerSteps = 50;

/// The proximal map of sigma times the penalty. Its Jacobian is diag(slopes) + coupling coupling'.
struct Proximal {
  Vector point;
  Vector slopes;
  Vector coupling;
};

Proximal power_proximal(const Vector& from, double p, double sigma) {
  Proximal map{Vector::Zero(from.size()), Vector::Constant(from.size(), p >= 2 ? 1 : 0), Vector::Zero(from.size())};
  const double log_weight = std::log(sigma * p);
  for (Index i = 0; i < from.size(); ++i) {
    const double size = std::abs(from[i]);
    if (size == 0) continue;
    // x + sigma p x^(p-1) = size is convex in log x, so Newton's method falls to the root from above.
    double log_x = std::min(std::log(size), (std::log(size) - log_weight) / (p - 1));
    double x = 0;
    double rate = 1;
    for (int iteration = 0; iteration < 100; ++iteration) {
      x = std::exp(log_x);
      const double pull = std::exp(log_weight + (p - 1) * log_x);
      rate = x + (p - 1) * pull;
      const double step = (x + pull - size) / rate;
      log_x -= step;
      if (step * p < 1e-8) break;
    }
    map.point[i] = std::copysign(std::exp(log_x), from[i]);
    map.slopes[i] = x / rate;
  }
  return map;
}

/// Clips at the level that removes sigma in all.
Proximal max_proximal(const Vector& from, double sigma) {
  const Eigen::ArrayXd sizes = from.array().abs();
  double level = 0;
  Index clipped = from.size() + 1;
  for (Index above = 0; (above = (sizes > level).count()) < clipped && above > 0; clipped = above) {
    level = std::max(level, level + ((sizes - level).max(0).sum() - sigma) / static_cast<double>(above));
  }
  const Eigen::ArrayXd at_level = (sizes > level).cast<double>();
  return {from.cwiseMin(level).cwiseMax(-level), (1 - at_level) * (level > 0 ? 1 : 0),
          at_level * from.array().sign() * (level > 0 ? 1 / std::sqrt(std::max(at_level.sum(), 1.0)) : 0)};
}

struct ConvexLp {
  Atoms atoms;
  std::span<const Id> ids;
  Atoms targets;
  double p;
  double gamma;
  SharedArray<double> memory;

  [[nodiscard]] Rows rows() const { return {memory.get(), std::ssize(ids), atoms.dimension}; }
  [[nodiscard]] Proximal proximal(const Vector& from, double sigma) const {
    return std::isinf(p) ? max_proximal(from, sigma) : power_proximal(from, p, sigma);
  }

  [[nodiscard]] double violation(const Vector& target, const Vector& point) const {
    const Vector residual = target - combination(rows(), point);
    const Eigen::ArrayXd pulls = gamma * (rows() * residual);
    if (!std::isinf(p)) return (p * point.array().abs().pow(p - 1) * point.array().sign() - pulls).abs().maxCoeff();
    const Vector dual = gamma * residual / std::max(pulls.abs().sum(), 1.0);
    return std::abs(point.cwiseAbs().maxCoeff() + gamma / 2 * residual.squaredNorm() - target.dot(dual) +
                    dual.squaredNorm() / (2 * gamma));
  }

  [[nodiscard]] Matrix dual_hessian(const Proximal& map, double sigma) const {
    Matrix hessian = Matrix::Identity(atoms.dimension, atoms.dimension) / gamma;
    add_outer_products(combination(rows(), map.coupling).transpose(), sigma, hessian);
    Matrix band(128, atoms.dimension);
    for (Index i = 0, filled = 0; i < map.slopes.size(); ++i) {
      if (map.slopes[i] > 0) band.row(filled++) = std::sqrt(map.slopes[i]) * rows().row(i);
      if (filled == band.rows() || i + 1 == map.slopes.size())
        add_outer_products(band.topRows(std::exchange(filled, 0)), sigma, hessian);
    }
    return hessian;
  }

  /// Moves `point` to the minimiser of the objective plus |c - point|^2 / (2 sigma), and `dual` with it.
  /// Returns how many Newton steps that took.
  int proximal_step(const Vector& target, double sigma, Vector& point, Vector& dual,
                    const std::atomic<bool>& halt) const {
    Vector from = point + sigma * (rows() * dual);
    for (int steps = 0;; ++steps) {
      Proximal map = proximal(from, sigma);
      const Vector pull = dual / gamma - target;
      const Vector gradient = pull + combination(rows(), map.point);
      const double enough =
          std::max(0.01 * (map.point - point).norm() / (sigma * gamma * atoms.longest * std::sqrt(point.size())),
                   1e-15 * target.norm());
      Matrix hessian;
      if (gradient.norm() <= enough || steps == kMostInnerSteps || halt ||
          !kernels::cholesky(block_of(hessian = dual_hessian(map, sigma)))) {
        point = std::move(map.point);
        return steps;
      }
      Vector direction = -gradient;
      kernels::cholesky_solve(block_of(hessian), direction.data());
      const Vector rates = rows() * direction;
      const double length = line_search(gradient.dot(direction), [&](double step) {
        return (pull + step / gamma * direction).dot(direction) +
               proximal(from + step * sigma * rates, sigma).point.dot(rates);
      });
      dual += length * direction;
      from += length * sigma * rates;
    }
  }

  void solve(Solution& solution, const Vector& target, const std::atomic<bool>& halt) const {
    Vector point = Vector::Zero(std::ssize(ids));
    Vector dual = Vector::Zero(atoms.dimension);
    Vector best = point;
    Solution::Facts& facts = solution.facts;
    facts.gamma = gamma;
    facts.violation = violation(target, point);
    double sigma = 1 / (gamma * atoms.longest * atoms.longest);
    for (int stalls = 0;
         facts.violation > kLpAim && stalls < (facts.violation < kLpGoodEnough ? kMostLateStalls : kMostStalls) &&
         facts.rounds < kMostProximalSteps && !halt;
         ++facts.rounds) {
      const int steps = proximal_step(target, sigma, point, dual, halt);
      sigma *= steps < kFewInnerSteps ? 5 : steps < kMostInnerSteps ? 2 : 0.3;
      const double now = violation(target, point);
      stalls = now < 0.9 * facts.violation ? 0 : stalls + 1;
      if (now < facts.violation) {
        facts.violation = now;
        best = point;
      }
    }
    facts.residual = (target - combination(rows(), best)).norm();
    for (Index i = 0; i < best.size(); ++i) {
      if (best[i] == 0) continue;
      solution.atoms.push_back(ids[i]);
      solution.values.push_back(best[i]);
    }
  }

  void operator()(const Feed& feed) const {
    for (std::optional<Task> task; !feed.halt && (task = feed.take(true));) {
      solve(task->start, rows_of(targets, {&task->target, 1}).transpose(), feed.halt);
      if (!feed.halt) feed.give(std::move(task->start));
    }
  }
};

}  // namespace

BatchSolver convex_lp_solver(const Atoms& atoms, std::span<const Id> ids, const Atoms& targets, double p,
                             double gamma, Team& team) {
  const ConvexLp solver{atoms, ids, targets, p, gamma, team.allocate<double>(std::ssize(ids) * atoms.dimension)};
  team.for_blocks(std::ssize(ids), 1024, [&](Range rows) {
    atoms.load(ids.subspan(rows.begin, rows.size()), block_of(solver.rows().middleRows(rows.begin, rows.size())));
  });
  return solver;
}

}  // namespace ensc
