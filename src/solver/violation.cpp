#include "solver/violation.hpp"

#include "kernels/products.hpp"
#include "solver/shortlist.hpp"

namespace ensc {

std::vector<double> measure_violations(const Problem& problem, std::span<const Solution* const> solutions) {
  const Atoms& atoms = problem.atoms();
  std::vector<Inquiry> inquiries(solutions.size());
  std::vector<Inquiry*> open;
  for (std::size_t i = 0; i < solutions.size(); ++i) {
    const Solution& solution = *solutions[i];
    Query& query = open.emplace_back(&inquiries[i])->query;
    query.home = solution.facts.slot;
    query.excluded = problem.index.ids()[query.home];
    query.vector = rows_of(atoms, {&query.excluded, 1}).transpose();
    atoms.subtract(solution.atoms, solution.values.data(), query.vector.data());
    query.terms = {solution.atoms, solution.values};
    query.floor = solution.facts.gamma > 0 ? problem.model.lambda / solution.facts.gamma : 0;
    query.wanted = std::ssize(solution.atoms) + tuning::kMostFirstSet;
  }
  const std::atomic<bool> never = false;
  const std::unique_ptr<Searcher> searcher = problem.index.searcher(never, nullptr);
  Shortlist::Memory memory(atoms);
  std::vector<double> violations(solutions.size());
  while (!open.empty()) {
    searcher->search(open);
    std::erase_if(open, [&](Inquiry* inquiry) {
      const Index i = inquiry - inquiries.data();
      const Solution& solution = *solutions[i];
      Query& query = inquiry->query;
      Shortlist shortlist(atoms, inquiry->hits, query.vector, memory);
      shortlist.measure_best(solution.atoms);
      const double best = shortlist.best().score;
      violations[i] = std::max(solution.facts.violation, solution.facts.gamma * best - problem.model.lambda);
      query.wanted *= tuning::kWidening;
      return inquiry->hits.ceiling <= std::max(best, query.floor);
    });
  }
  return violations;
}

}  // namespace ensc
