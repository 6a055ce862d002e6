#include "solve/penalties/ridge.hpp"

#include <queue>

namespace ensc {
namespace {

constexpr Index kBatch = 48;
constexpr Index kBand = 1024;

struct ClosedForm {
  Atoms atoms;
  std::span<const Id> ids;
  std::optional<Atoms> targets;
  Model model;
  SharedArray<double> memory;

  /// K: a row per atom.
  [[nodiscard]] Eigen::Map<Matrix> inverse() const { return {memory.get(), std::ssize(ids), atoms.dimension}; }
  /// A K, which maps a target to its fit.
  [[nodiscard]] Eigen::Map<Matrix> hat() const {
    return {memory.get() + inverse().size(), atoms.dimension, atoms.dimension};
  }

  /// Calls visit(task, position, coefficient) for all pairs.
  template <class Visit>
  void multiply(const Matrix& rows, const Feed& feed, Visit visit) const {
    for (Index first = 0; first < std::ssize(ids) && !feed.halt; first += kBand) {
      const Matrix block =
          row_products(rows, inverse().middleRows(first, std::min(kBand, std::ssize(ids) - first)));
      for (Index i = 0; i < block.rows(); ++i) {
        for (Index j = 0; j < block.cols(); ++j) visit(i, first + j, block(i, j));
      }
    }
  }

  void finish(Solution& solution, const Vector& residual) const {
    Vector slopes(solution.atoms.size());
    atoms.dot(solution.atoms, residual.data(), slopes.data());
    if (model.gamma) slopes = *model.gamma * slopes - Eigen::Map<Vector>(solution.values.data(), slopes.size());
    solution.facts = {
        solution.facts.slot, 1, model.gamma.value_or(0), 0, slopes.size() == 0 ? 0 : slopes.cwiseAbs().maxCoeff(),
        residual.norm()};
  }

  void regress(std::vector<Task>& tasks, const Matrix& rows, const Feed& feed) const {
    multiply(rows, feed, [&](Index task, Index position, double value) {
      if (value == 0) return;
      tasks[task].start.atoms.push_back(ids[position]);
      tasks[task].start.values.push_back(value);
    });
    for (Index i = 0; i < rows.rows(); ++i) {
      Solution& solution = tasks[i].start;
      Vector residual = rows.row(i).transpose();
      atoms.subtract(solution.atoms, solution.values.data(), residual.data());
      finish(solution, residual);
    }
  }

  void express(std::vector<Task>& tasks, const Matrix& rows, const Feed& feed) const {
    using Kept = std::tuple<float, Id, double>;  // -|value| first, so the top is the weakest; then the later atom
    std::vector<std::priority_queue<Kept>> kept(tasks.size());
    std::vector<double> own(tasks.size());
    multiply(rows, feed, [&](Index task, Index position, double value) {
      if (ids[position] == tasks[task].target) {
        own[task] = value;
        return;
      }
      const Kept entry{static_cast<float>(-std::abs(value)), ids[position], value};
      if (std::ssize(kept[task]) < model.nonzeros) return kept[task].push(entry);
      if (!(entry < kept[task].top())) return;
      kept[task].pop();
      kept[task].push(entry);
    });
    const Matrix residuals = rows - row_products(rows, hat());
    for (Index i = 0; i < rows.rows(); ++i) {
      // Leaving the point out of the dictionary scales the rest of its row (the Sherman-Morrison formula).
      const double scale = 1 / std::max(1 - own[i], 1e-15);
      std::vector<std::pair<Id, double>> entries;
      for (; !kept[i].empty(); kept[i].pop()) {
        const auto [order, atom, value] = kept[i].top();
        if (std::abs(value) > 1e-13 * std::abs(own[i])) entries.emplace_back(atom, scale * value);
      }
      std::ranges::sort(entries);
      for (const auto& [atom, value] : entries) {
        tasks[i].start.atoms.push_back(atom);
        tasks[i].start.values.push_back(value);
      }
      finish(tasks[i].start, scale * residuals.row(i).transpose());
    }
  }

  void operator()(const Feed& feed) const {
    while (!feed.halt) {
      std::vector<Task> tasks;
      std::vector<Id> numbers;
      for (std::optional<Task> task;
           std::ssize(tasks) < std::min(kBatch, feed.in_flight) && (task = feed.take(tasks.empty()));) {
        numbers.push_back(task->target);
        tasks.push_back(std::move(*task));
      }
      if (tasks.empty()) return;
      const Matrix rows = rows_of(targets.value_or(atoms), numbers);
      targets ? regress(tasks, rows, feed) : express(tasks, rows, feed);
      for (std::size_t i = 0; i < tasks.size() && !feed.halt; ++i) feed.give(std::move(tasks[i].start));
    }
  }
};

}  // namespace

BatchSolver closed_form_solver(const Atoms& atoms, std::span<const Id> ids, std::optional<Atoms> targets,
                               const Model& model, Team& team) {
  const Index rows = std::ssize(ids) + (targets ? 0 : atoms.dimension);
  const ClosedForm solver{atoms, ids, targets, model, team.allocate<double>(rows * atoms.dimension)};
  team.once([&] {
    const Matrix dense = rows_of(atoms, ids);
    solver.inverse() = ridge_inverse(dense, model.gamma ? 1 / *model.gamma : 0);
    if (!targets) solver.hat() = column_products(dense, solver.inverse());
  });
  return solver;
}

}  // namespace ensc
