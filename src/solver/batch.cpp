#include "solver/batch.hpp"

#include <memory>

#include "solver/omp.hpp"
#include "solver/orgen.hpp"

namespace ensc {
namespace {

std::unique_ptr<Pursuit> make_pursuit(const Problem& problem) {
  if (problem.model.method == Method::omp) return std::make_unique<MatchingPursuit>(problem);
  return std::make_unique<Orgen>(problem);
}

void pursue(const Problem& problem, const Feed& feed) {
  Searcher searcher(problem.screen, feed.halt);
  std::vector<std::unique_ptr<Pursuit>> pursuits;  // the busy ones first
  std::vector<Query*> queries;
  const Index in_flight =
      std::min(feed.in_flight, most_in_flight(problem.atoms().count, problem.atoms().dimension));
  Index busy = 0;
  while (!feed.halt) {
    for (; busy < in_flight && !feed.halt; ++busy) {
      std::optional<Task> task = feed.take(busy == 0);
      if (!task) break;
      if (busy == std::ssize(pursuits)) pursuits.push_back(make_pursuit(problem));
      pursuits[busy]->start(std::move(*task));
    }
    if (busy == 0) return;
    queries.clear();
    for (Index i = 0; i < busy; ++i) queries.push_back(&pursuits[i]->query());
    searcher.search(queries);
    Index kept = 0;
    for (Index i = 0; i < busy && !feed.halt; ++i) {
      if (pursuits[i]->advance()) {
        std::swap(pursuits[kept++], pursuits[i]);
      } else {
        feed.give(std::move(pursuits[i]->solution()));
      }
    }
    busy = kept;
  }
}

}  // namespace

std::vector<Solution> solve_here(const BatchSolver& solver, const std::vector<Task>& tasks) {
  std::vector<Solution> solutions;
  auto next = tasks.begin();
  const std::atomic<bool> never = false;
  solver({[&](bool) { return next == tasks.end() ? std::nullopt : std::optional(*next++); },
          [&](Solution solution) { solutions.push_back(std::move(solution)); }, kMostInFlight, never});
  std::ranges::sort(solutions, {}, [](const Solution& solution) { return solution.facts.slot; });
  return solutions;
}

BatchSolver pursuit_solver(const Problem& problem) {
  return [problem](const Feed& feed) { pursue(problem, feed); };
}

}  // namespace ensc
