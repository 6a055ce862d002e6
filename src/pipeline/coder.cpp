#include "pipeline/coder.hpp"

#include "coding/dispatch.hpp"
#include "comm/node_team.hpp"

namespace ensc {

Coder::Coder(Job& job, const Atoms& atoms, std::span<const Id> slots, std::optional<Atoms> targets)
    : job_(job), targets_(targets) {
  job.clock.enter("prepare");
  NodeTeam team(job.comm);
  screen_.emplace(atoms, slots, team);
  gram_.emplace(atoms, team);
}

MemoryNeed Coder::need(const Communicator& comm, Index atoms, Index dimension, Index targets) {
  const auto width = static_cast<double>(dimension);
  const double nonzeros = std::min(2 * width, 60.0);  // a guess: supports are not known before the solve
  const double per_thread = 12e6 + 21 * width * static_cast<double>(std::min<Index>(targets, 252)) + 3000 * width;
  return {Screen::bytes(atoms, dimension) + GramSource::bytes(atoms, dimension) + 60.0 * static_cast<double>(atoms),
          20e6 + per_thread * comm.threads() + static_cast<double>(targets) / comm.size() * (200 + 26 * nonzeros)};
}

std::vector<Solution> Coder::solve(const Model& model, std::span<const Id> targets,
                                   const std::vector<Solution>* starts) {
  job_.clock.enter("solve");
  const std::string name = model.alpha ? fmt::format("solve at alpha {}", *model.alpha) : "solve";
  return solve_all(job_.comm, pursuit_solver(problem(model)), {targets, screen_->atoms().count, name, starts},
                   job_.journal);
}

Coefficients collect_coefficients(const Communicator& comm, std::vector<Solution> solutions,
                                  std::span<const Id> targets, Index count, Index atoms) {
  const Partition partition(comm, count);
  const Range mine = partition.mine();
  std::vector<Solution> own(mine.size());
  std::vector<Bytes> outgoing(comm.size());
  for (Solution& solution : solutions) {
    const Id target = solution.facts.slot = targets[solution.facts.slot];
    if (mine.contains(target)) {
      own[target - mine.begin] = std::move(solution);
    } else {
      std::exchange(solution, {}).pack(outgoing[partition.owner(target)]);
    }
  }
  solutions = {};
  if (const Bytes incoming = comm.exchange(std::move(outgoing)); !incoming.empty()) {
    for (ByteReader reader(incoming); !reader.empty();) {
      Solution solution = Solution::unpack(reader);
      own[solution.facts.slot - mine.begin] = std::move(solution);
    }
  }
  Coefficients result;
  result.targets = count;
  result.atoms = atoms;
  result.first = mine.begin;
  for (const Solution& solution : own) result.nonzeros += std::ssize(solution.atoms);
  result.rows.indices.reserve(result.nonzeros);
  result.rows.values.reserve(result.nonzeros);
  for (const Solution& solution : own) {
    for (std::size_t i = 0; i < solution.atoms.size(); ++i) result.rows.add(solution.atoms[i], solution.values[i]);
    result.rows.end_row();
    result.gamma.push_back(solution.facts.gamma);
    result.violation.push_back(solution.facts.violation);
    result.residual.push_back(solution.facts.residual);
    result.rounds.push_back(solution.facts.rounds);
    result.worst_violation = std::max(result.worst_violation, solution.facts.violation);
  }
  result.nonzeros = comm.total(result.nonzeros);
  result.worst_violation = comm.max(result.worst_violation);
  return result;
}

}  // namespace ensc
