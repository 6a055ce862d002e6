#include "solve/local/neighbourhoods.hpp"

#include <atomic>

#include "base/random.hpp"
#include "parallel/node_team.hpp"

namespace ensc {
namespace {

using local::kCellAtoms;

struct Guest {
  float lag;  // its distance from this cell, over that from its nearest
  Id place;
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the zero in a defaulted comparison for a pointer
  auto operator<=>(const Guest&) const = default;
};

struct Cell {
  std::vector<Id> members;
  std::vector<Guest> guests;
};

/// Each atom joins its nearest cell with room, or else stays in the cell of its run.
std::vector<Cell> deal(std::span<const NearCells> near, Index count) {
  std::vector<Cell> cells(count);
  for (Id place = 0; place < std::ssize(near); ++place) {
    const auto& [choices, cosines] = near[place];
    const auto* roomy = std::ranges::find_if(
        choices, [&](Id cell) { return std::ssize(cells[cell].members) < local::kMostCellAtoms; });
    const Index home = roomy != choices.end() ? *roomy : place / kCellAtoms;
    cells[home].members.push_back(place);
    const float least = std::max(1 - cosines[0], 0.0F) + std::numeric_limits<float>::epsilon();
    for (std::size_t i = 0; i < choices.size(); ++i) {
      if (choices[i] != home) cells[choices[i]].guests.push_back({(1 - cosines[i]) / least, place});
    }
  }
  return cells;
}

}  // namespace

Neighbourhoods::Neighbourhoods(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids)
    : atoms_(atoms), ids_(ids), cells_(divide_up(std::ssize(ids), kCellAtoms)) {
  const SharedArray<NearCells> near = find_near_cells(comm, atoms, ids);
  NodeTeam team(comm);
  targets_ = team.allocate<Id>(std::ssize(ids));
  places_ = team.allocate<Id>(std::ssize(ids));
  first_turns_ = team.allocate<Index>(cells_ + 1);
  guests_ = team.allocate<Id>(cells_ * local::kNearAtoms);
  first_guests_ = team.allocate<Index>(cells_ + 1);
  identity_ = team.allocate<std::uint64_t>(1);
  team.once([&] { fill({near.get(), ids.size()}); });
  team.for_each(cells_, [&](Index cell) {
    const Range turns{first_turns_[cell], first_turns_[cell + 1]};
    if (turns.size() == 0) return;
    std::uint64_t hash = turns.size();
    for (const Id atom : dictionary_at(turns.begin)) hash = scramble(hash + atom);
    std::atomic_ref(identity_[0]) += hash;
  });
}

void Neighbourhoods::fill(std::span<const NearCells> near) {
  Index turn = 0;
  Index guest_count = 0;
  Index number = 0;
  for (auto& [members, guests] : deal(near, cells_)) {
    for (const Id place : members) {
      targets_[turn] = ids_[place];
      places_[turn++] = place;
    }
    const Index room = std::min<Index>(local::kNearAtoms - std::ssize(members), std::ssize(guests));
    std::ranges::nth_element(guests, guests.begin() + room);
    guests.resize(room);
    std::ranges::sort(guests, {}, &Guest::place);
    for (const Guest& guest : guests) guests_[guest_count++] = ids_[guest.place];
    first_turns_[++number] = turn;
    first_guests_[number] = guest_count;
  }
}

Index Neighbourhoods::number_at(Index turn) const {
  return std::upper_bound(&first_turns_[1], &first_turns_[cells_], turn) - &first_turns_[1];
}

Range Neighbourhoods::cell_at(Index turn) const {
  const Index number = number_at(turn);
  return {first_turns_[number], first_turns_[number + 1]};
}

std::vector<Id> Neighbourhoods::dictionary_at(Index turn) const {
  const Index number = number_at(turn);
  std::vector<Id> chosen(targets_.get() + first_turns_[number], targets_.get() + first_turns_[number + 1]);
  chosen.insert(chosen.end(), guests_.get() + first_guests_[number], guests_.get() + first_guests_[number + 1]);
  const std::size_t size = chosen.size() + local::kFarAtoms;
  for (Random random(0, number); chosen.size() < size;) {
    if (const Id atom = ids_[random.below(std::ssize(ids_))]; std::count(chosen.begin(), chosen.end(), atom) == 0)
      chosen.push_back(atom);
  }
  return chosen;
}

}  // namespace ensc
