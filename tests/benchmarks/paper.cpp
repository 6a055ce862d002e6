// Repeats the timing experiment of You, Li, Robinson and Vidal (2016): one target and N atoms, uniform on the unit
// sphere of R^100, solved by each subsolver with and without ORGEN. Prints CSV for figures.py.
//
// Usage: ensc_paper_benchmark [LARGEST_N [SECONDS_PER_CASE]]

#include <fmt/format.h>

#include <algorithm>

#include "base/stopwatch.hpp"
#include "ensc/ensc.hpp"
#include "parallel/runtime.hpp"
#include "points/source/generate.hpp"
#include "solve/subsolvers/support_factor.hpp"

namespace ensc {
namespace {

constexpr Index kDimension = 100;
constexpr double kAlpha = 50;
constexpr int kMostTrials = 50;
/// Its Gram matrix takes 800 MB.
constexpr Index kMostWithoutOrgen = 10'000;

Matrix on_sphere(Index count, std::uint64_t seed) {
  return generate({GenerateOptions::Kind::linear, 1, kDimension, kDimension, count, 0, seed}, {0, count}).points;
}

struct Outcome {
  double seconds;
  Index nonzeros;
};

/// From the matrix in memory, so the time includes packing the dictionary.
Outcome with_orgen(const Matrix& atoms, const Matrix& target, double lambda, Subsolver subsolver) {
  RegressOptions options;
  options.model.lambda = lambda;
  options.model.alpha = kAlpha;
  options.model.solver.subsolver = subsolver;
  RunOptions run;
  run.threads = 1;
  regress(MpiRuntime::world(), atoms, target, options, run);  // untimed: memory is slow when first touched
  const Stopwatch clock;
  const Index nonzeros = regress(MpiRuntime::world(), atoms, target, options, run).nonzeros;
  return {clock.seconds(), nonzeros};
}

/// All atoms at once, given their Gram matrix.
Outcome without_orgen(const Matrix& atoms, Matrix& gram, const Matrix& target, double lambda, Subsolver subsolver,
                      SmallMemory& memory) {
  const Stopwatch clock;
  const Vector correlations = row_products(target, atoms).transpose();
  const double gamma = kAlpha * lambda / correlations.cwiseAbs().maxCoeff();
  gram.diagonal().setConstant(1 + (1 - lambda) / gamma);
  const SmallProblem problem{
      block_of(gram), {correlations.data(), atoms.rows()}, lambda / gamma, 1e-7 / gamma, memory};
  Vector coefficients = Vector::Zero(atoms.rows());
  const auto gpsr_alone = +[](const SmallProblem& small, Vector& values) { solve_by_gpsr(small, values, 20'000); };
  std::array{solve_by_feature_sign, solve_by_lars, gpsr_alone}[static_cast<int>(subsolver)](problem, coefficients);
  return {clock.seconds(), (coefficients.array() != 0).count()};
}

void time_all(std::string_view sweep, const Matrix& atoms, double lambda, double budget,
              std::array<bool, 6>& too_slow) {
  const Matrix targets = on_sphere(kMostTrials, 1);
  Matrix gram = atoms.rows() <= kMostWithoutOrgen ? row_products(atoms, atoms) : Matrix();
  SmallMemory memory;
  // Untimed: memory is slow when first touched.
  if (gram.size() > 0) without_orgen(atoms, gram, targets.row(0), lambda, Subsolver::feature_sign, memory);
  for (int method = 0; method < 6; ++method) {
    if (too_slow[method] || (method >= 3 && gram.size() == 0)) continue;
    Outcome total{};
    int trials = 0;
    for (; trials < kMostTrials && total.seconds < budget; ++trials) {
      const auto subsolver = static_cast<Subsolver>(method % 3);
      const Outcome one = method < 3 ? with_orgen(atoms, targets.row(trials), lambda, subsolver)
                                     : without_orgen(atoms, gram, targets.row(trials), lambda, subsolver, memory);
      total = {total.seconds + one.seconds, total.nonzeros + one.nonzeros};
    }
    too_slow[method] = sweep == "atoms" && total.seconds / trials > 2 * budget;
    fmt::print("{},{},{},{},{},{},{:.6f},{:.1f}\n", sweep, atoms.rows(), lambda,
               std::array{"feature-sign", "lars", "gpsr"}[method % 3], method < 3 ? 1 : 0, trials,
               total.seconds / trials, static_cast<double>(total.nonzeros) / trials);
  }
}

void run_experiment(Index largest, double budget) {
  fmt::print("sweep,atoms,lambda,subsolver,orgen,trials,seconds,nonzeros\n");
  std::array<bool, 6> too_slow{};
  for (Index count = 100; count <= largest; count *= 10)
    time_all("atoms", on_sphere(count, 0), 0.9, budget, too_slow);
  too_slow = {};
  const Matrix atoms = on_sphere(std::min<Index>(largest, 10000), 0);
  for (const double lambda : {0.05, 0.2, 0.5, 0.9, 0.99, 1.0}) time_all("lambda", atoms, lambda, budget, too_slow);
}

}  // namespace
}  // namespace ensc

int main(int argc, char** argv) {
  const ensc::MpiRuntime mpi;
  ensc::run_experiment(argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1'000'000,
                       argc > 2 ? std::strtod(argv[2], nullptr) : 1);
}
