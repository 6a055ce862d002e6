#include "solve/local/local_solver.hpp"

#include <utility>

#include "solve/local/excerpt.hpp"
#include "solve/orgen/batch.hpp"
#include "solve/orgen/indexes.hpp"

namespace ensc {
namespace {

/// Gives a task the numbers of the excerpt. Atoms from outside it leave its start.
void move_into(const Excerpt& excerpt, Id first_slot, Task& task) {
  task.target = excerpt.inner(task.target);
  Solution start{task.start.facts, {}, {}};
  start.facts.slot = slot_at(place(start.facts.slot) - first_slot);
  for (std::size_t i = 0; i < task.start.atoms.size(); ++i) {
    if (const Id atom = excerpt.inner(task.start.atoms[i]); atom >= 0) {
      start.atoms.push_back(atom);
      start.values.push_back(task.start.values[i]);
    }
  }
  task.start = std::move(start);
}

void solve_cell(const Neighbourhoods& neighbourhoods, const Model& model, std::vector<Task> tasks,
                const Feed& feed) {
  const auto first_slot = static_cast<Id>(neighbourhoods.cell_at(place(tasks[0].start.facts.slot)).begin);
  std::vector<Id> slots = neighbourhoods.dictionary_at(first_slot);
  const Excerpt excerpt(neighbourhoods.atoms(), slots);
  for (Id& atom : slots) atom = excerpt.inner(atom);
  for (Task& task : tasks) move_into(excerpt, first_slot, task);
  LoneTeam team;
  const Indexes indexed(excerpt.atoms(), slots, std::nullopt, neighbourhoods.cell_at(first_slot).size(), model,
                        team);
  const auto give = [&](Solution solution) {
    solution.facts.slot = slot_at(place(solution.facts.slot) + first_slot);
    for (Id& atom : solution.atoms) atom = excerpt.outer(atom);
    feed.give(std::move(solution));
  };
  pursuit_solver(indexed.problem(model))({taken_in_turn(std::move(tasks)), give, tuning::kMostInFlight, feed.halt});
}

}  // namespace

BatchSolver local_solver(const Neighbourhoods& neighbourhoods, const Model& model) {
  return [&neighbourhoods, model](const Feed& feed) {
    for (std::optional<Task> next; !feed.halt && (next || (next = feed.take(true)));) {
      std::vector<Task> tasks;
      const Range cell = neighbourhoods.cell_at(place(next->start.facts.slot));
      while (next && cell.contains(place(next->start.facts.slot))) {
        const bool is_last =
            place(next->start.facts.slot) + 1 == cell.end;  // a look further would claim the next cell
        tasks.push_back(*std::exchange(next, std::nullopt));
        if (!is_last) next = feed.take(false);
      }
      solve_cell(neighbourhoods, model, std::move(tasks), feed);
    }
  };
}

}  // namespace ensc
