#include "solve/local/cells.hpp"

#include "base/sampling.hpp"
#include "kernels/products.hpp"
#include "parallel/node_team.hpp"

namespace ensc {
namespace {

using Rows = MatrixOf<float>;
using local::kCellAtoms;

/// The atoms as rows. Long ones are folded with random signs, which keeps their products about the same.
Rows sketches_of(const Atoms& atoms, std::span<const Id> ids) {
  const Index width = std::min(atoms.dimension, local::kMostSketchDimension);
  Rows rows = Rows::Zero(std::ssize(ids), width);
  Eigen::RowVectorXd whole(atoms.is_sparse() ? 0 : atoms.dimension);
  for (Index i = 0; i < rows.rows(); ++i) {
    const auto add = [&](Index feature, double value) {
      rows(i, feature % width) += static_cast<float>(scramble(feature) % 2 == 0 ? value : -value);
    };
    if (atoms.is_sparse()) {
      atoms.for_each_stored(ids[i], [&](Id feature, double value) { add(feature, atoms.scales[ids[i]] * value); });
      continue;
    }
    atoms.prefetch(ids[std::min(i + Atoms::kPrefetchAhead, rows.rows() - 1)]);
    atoms.load(ids.subspan(i, 1), block_of(whole));
    rows.row(i) = whole.head(width).cast<float>();
    for (Index feature = width; feature < whole.size(); ++feature) add(feature, whole[feature]);
  }
  return rows;
}

class Cells {
 public:
  Cells(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids)
      : comm_(comm),
        team_(comm),
        atoms_(atoms),
        ids_(ids),
        count_(divide_up(std::ssize(ids), kCellAtoms)),
        compared_(std::min(count_, local::kComparedCells)),
        width_(std::min(atoms.dimension, local::kMostSketchDimension)),
        axis_memory_(team_.allocate<float>(count_ * width_)),
        axes_(axis_memory_.get(), count_, width_),
        rivals_(team_.allocate<Id>(count_ * compared_)) {
    team_.for_each(count_, [&](Index cell) {
      const std::vector<Id> members = sample_of(cell);
      axes_.row(cell) = sketches_of(atoms_, std::span(members).subspan(members.size() / 2, 1));
      for (int step = 0; step < 2; ++step) turn_towards(cell, members);
    });
    choose_rivals();
  }

  /// One step of Lloyd's iteration, on a sample.
  void refine() {
    const auto nearest = team_.allocate<Id>(count_ * local::kCellSample);
    team_.for_each(count_, [&](Index run) {
      const Rows cosines = cosines_with_rivals(run, sample_of(run));
      for (Index i = 0, best = 0; i < cosines.rows(); ++i) {
        cosines.row(i).maxCoeff(&best);
        nearest[run * local::kCellSample + i] = rivals_[run * compared_ + best];
      }
    });
    std::vector<std::vector<Id>> members(count_);
    for (Index run = 0; run < count_; ++run) {
      const Id* cell = &nearest[run * local::kCellSample];
      for (const Id atom : sample_of(run)) members[*cell++].push_back(atom);
    }
    team_.for_each(count_, [&](Index cell) { turn_towards(cell, members[cell]); });
  }

  /// Each run is done by one rank of the job, since nodes with other processors may have other axes.
  SharedArray<NearCells> nearest_to_each() {
    auto all = team_.allocate<NearCells>(std::ssize(ids_));
    comm_.share(count_, [&](Index run) {
      const Rows cosines = cosines_with_rivals(run, run_of(run));
      const std::vector<Id> rivals = first_ids(compared_);
      std::vector<Id> order(local::kCellsPerAtom);
      for (Index i = 0; i < cosines.rows(); ++i) {
        // Rivals come nearest first, so few of the later ones enter.
        const auto farness = [&](Id rival) { return std::pair(-cosines(i, rival), rival); };
        std::ranges::partial_sort_copy(rivals, order, {}, farness, farness);
        NearCells& near = all[run * kCellAtoms + i];
        for (Index rank = 0; rank < local::kCellsPerAtom; ++rank) {
          near.cells[rank] = rivals_[run * compared_ + order[rank]];
          near.cosines[rank] = cosines(i, order[rank]);
        }
      }
    });
    comm_.merge_nodes(all.get(), std::ssize(ids_) * Index{sizeof(NearCells)});
    return all;
  }

 private:
  [[nodiscard]] std::span<const Id> run_of(Index run) const {
    const Range places = block_range(run, kCellAtoms, std::ssize(ids_));
    return ids_.subspan(places.begin, places.size());
  }
  [[nodiscard]] std::vector<Id> sample_of(Index run) const {
    return spread_sample(run_of(run), local::kCellSample);
  }

  /// A step of the power method.
  void turn_towards(Index cell, std::span<const Id> members) {
    Eigen::RowVectorXf sum = Eigen::RowVectorXf::Zero(width_);
    for (const Id member : spread_sample(members, kCellAtoms)) {
      const Rows row = sketches_of(atoms_, {&member, 1});
      sum += row.row(0).dot(axes_.row(cell)) * row;
    }
    if (sum.norm() > 0) axes_.row(cell) = sum.normalized();
  }

  void choose_rivals() {
    constexpr Index band = 64;
    team_.for_blocks(count_, band, [&](Range runs) {
      const Rows cosines =
          row_products(ConstView<float>(axes_.middleRows(runs.begin, runs.size())), ConstView<float>(axes_));
      for (Index run = runs.begin; run < runs.end; ++run) {
        std::vector<Id> order = first_ids(count_);
        std::ranges::partial_sort(order, order.begin() + compared_, {}, [&](Id cell) {
          return std::pair(-std::abs(cosines(run - runs.begin, cell)), cell);
        });
        std::copy_n(order.begin(), compared_, &rivals_[run * compared_]);
      }
    });
  }

  [[nodiscard]] Rows cosines_with_rivals(Index run, std::span<const Id> members) const {
    const Rows axes = axes_(std::span(&rivals_[run * compared_], compared_), Eigen::indexing::all);
    return row_products(ConstView<float>(sketches_of(atoms_, members)), ConstView<float>(axes)).cwiseAbs();
  }

  const Communicator& comm_;
  NodeTeam team_;
  const Atoms& atoms_;
  std::span<const Id> ids_;
  Index count_;
  Index compared_;
  Index width_;
  SharedArray<float> axis_memory_;
  Eigen::Map<Rows> axes_;
  SharedArray<Id> rivals_;  // for each run, the cells that its atoms are compared with
};

}  // namespace

SharedArray<NearCells> find_near_cells(const Communicator& comm, const Atoms& atoms, std::span<const Id> ids) {
  Cells cells(comm, atoms, ids);
  for (int step = 0; step < local::kCellSteps; ++step) cells.refine();
  return cells.nearest_to_each();
}

}  // namespace ensc
