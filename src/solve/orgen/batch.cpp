#include "solve/orgen/batch.hpp"

#include <memory>

#include "solve/orgen/omp.hpp"
#include "solve/orgen/orgen.hpp"

namespace ensc {
namespace {

std::unique_ptr<Pursuit> make_pursuit(const Problem& problem, const PolicyMaker& make_policy) {
  if (problem.model.method == Method::omp) return std::make_unique<MatchingPursuit>(problem);
  return std::make_unique<Orgen>(problem, make_policy(problem));
}

void pursue(const Problem& problem, const PolicyMaker& make_policy, const Feed& feed) {
  const std::unique_ptr<Searcher> searcher = problem.index.searcher(feed.halt);
  Workspace workspace(problem.atoms());
  std::vector<std::unique_ptr<Pursuit>> pursuits;  // the busy ones first
  std::vector<Inquiry*> inquiries;
  const Index in_flight = std::min({feed.in_flight, problem.index.abilities().batch,
                                    tuning::most_in_flight(problem.atoms().count, problem.atoms().dimension)});
  Index busy = 0;
  while (!feed.halt) {
    for (; busy < in_flight && !feed.halt; ++busy) {
      std::optional<Task> task = feed.take(busy == 0);
      if (!task) break;
      if (busy == std::ssize(pursuits)) pursuits.push_back(make_pursuit(problem, make_policy));
      pursuits[busy]->start(std::move(*task), workspace);
    }
    if (busy == 0) return;
    inquiries.clear();
    for (Index i = 0; i < busy; ++i) inquiries.push_back(&pursuits[i]->inquiry());
    searcher->search(inquiries);
    Index kept = 0;
    for (Index i = 0; i < busy && !feed.halt; ++i) {
      if (pursuits[i]->advance(workspace)) {
        std::swap(pursuits[kept++], pursuits[i]);
      } else {
        feed.give(std::move(pursuits[i]->solution()));
      }
    }
    busy = kept;
  }
}

}  // namespace

Feed::Take taken_in_turn(std::vector<Task> tasks) {
  return [tasks = std::move(tasks), next = std::size_t{0}](bool /*wait*/) mutable {
    return next == tasks.size() ? std::nullopt : std::optional(std::move(tasks[next++]));
  };
}

std::vector<Solution> solve_here(const BatchSolver& solver, std::vector<Task> tasks) {
  std::vector<Solution> solutions;
  const std::atomic<bool> never = false;
  solver({taken_in_turn(std::move(tasks)), [&](Solution solution) { solutions.push_back(std::move(solution)); },
          tuning::kMostInFlight, never});
  std::ranges::sort(solutions, {}, [](const Solution& solution) { return solution.facts.slot; });
  return solutions;
}

BatchSolver pursuit_solver(const Problem& problem, const PolicyMaker& make_policy) {
  return [problem, make_policy](const Feed& feed) { pursue(problem, make_policy, feed); };
}

}  // namespace ensc
