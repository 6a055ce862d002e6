#include "job/point_set.hpp"

#include "comm/distribute.hpp"
#include "comm/node_team.hpp"
#include "comm/row_router.hpp"
#include "core/random.hpp"
#include "data/copies.hpp"
#include "graph/affinity.hpp"
#include "job/prepared_atoms.hpp"
#include "points/dominance.hpp"

namespace ensc {

PointSet::PointSet(Job& job, Points points, const PointSource& source)
    : comm_(job.comm),
      points_(std::move(points)),
      swamping_(describe_swamping_feature(points_, source)),
      partition_(comm_, 0) {
  job.clock.enter("prepare");
  const Census census = take_census(comm_, atoms());
  same_as_ = census.same_as;
  copies_ = census.copies;
  comm_.broadcast(swamping_);
  if (census.distinct == 0) refuse("every point of {} is zero; give a matrix that holds data", source.name());
  fill_slots();
  comm_.note(fmt::format("holding {} x {} as {}{}, once per node: {}", count(), atoms().dimension,
                         atoms().is_sparse() ? "sparse " : "", name_of(atoms().type), census.describe()));
  if (!swamping_.empty()) comm_.warn(Note::Topic::swamping_feature, swamping_);
  comm_.together([&] {
    if (!comm_.is_root() || !swamping_.empty()) return;
    if (const std::string advice = suggest_transform(points_, source); !advice.empty())
      comm_.note(advice, Note::Topic::raw_values);
  });
}

PointSet::PointSet(PointSet whole, SharedArray<Id> same_as) : PointSet(std::move(whole)) {
  same_as_ = std::move(same_as);
  fill_slots();
  std::uint64_t hash = 0;
  for (const Id point : ids()) hash += scramble(point);
  points_.variant += fmt::format(", points {:016x}", hash);
}

void PointSet::fill_slots() {
  slots_ = assign_slots(comm_, atoms(), same_as_.get(), true);
  partition_ = Partition(comm_, std::ssize(ids()));
  NodeTeam team(comm_);
  slot_of_ = team.allocate<Id>(count());
  multiplicities_ = team.allocate<Id>(std::ssize(ids()));
  team.once([&] {
    std::fill_n(slot_of_.get(), count(), -1);
    std::fill_n(multiplicities_.get(), ids().size(), 0);
    for (Id slot = 0; slot < std::ssize(ids()); ++slot) slot_of_[ids()[slot]] = slot;
    for (Index point = 0; point < count(); ++point) {
      slot_of_[point] = slot_of_[same_as_[point]];
      if (slot_of_[point] >= 0) ++multiplicities_[slot_of_[point]];
    }
  });
}

Graph PointSet::graph_of(std::span<const std::vector<Solution>* const> solves, Affinity affinity,
                         double last_weight) const {
  std::vector<CoefficientRows> rows;
  for (const std::vector<Solution>* solutions : solves) {
    rows.push_back({[solutions](Index i) {
                      return CoefficientRows::Row{(*solutions)[i].atoms, (*solutions)[i].values};
                    },
                    slot_of_.get()});
  }
  rows.back().weight = last_weight;
  return build_affinity(comm_, partition_, rows, affinity);
}

std::vector<Solution> PointSet::by_slot(const Coefficients& coefficients) const {
  const SparseRows rows = distribute(comm_, partition_, [&](auto emit) {
    for_each_entry(coefficients.rows, coefficients.first, [&](Index row, Index column, double value) {
      if (slot_of(row) < 0 || slot_of(column) < 0)
        refuse("the coefficients use point {} or {}, which is zero; solve again", row, column);
      emit(slot_of(row), column, value);
    });
  });
  std::vector<Solution> solutions(rows.rows());
  for (Index i = 0; i < rows.rows(); ++i) {
    solutions[i].atoms.assign(rows.indices_of(i).begin(), rows.indices_of(i).end());
    solutions[i].values.assign(rows.values_of(i).begin(), rows.values_of(i).end());
  }
  return solutions;
}

Coefficients PointSet::in_input_order(std::vector<Solution> solutions, const Model& model, Search search) const {
  Coefficients result = collect_coefficients(comm_, std::move(solutions), ids(), count(), count(), search);
  result.same_as.assign(same_as_.get() + result.first, same_as_.get() + result.first + result.rows.rows());
  result.model = model;
  result.missing_points = std::ssize(points_.missing);
  result.input_identity = points_.identity;
  result.preprocessing = points_.preprocessing;
  return result;
}

SparseRows PointSet::in_input_order(const SparseRows& by_slot) const {
  return distribute(comm_, Partition(comm_, count()), [&](auto emit) {
    for_each_entry(by_slot, partition_.mine().begin,
                   [&](Index row, Index column, double value) { emit(ids()[row], ids()[column], value); });
  });
}

Matrix PointSet::in_input_order(const Matrix& by_slot) const {
  const Partition by_input(comm_, count());
  const Range mine = partition_.mine();
  Matrix rows = Matrix::Zero(by_input.mine().size(), by_slot.cols());
  RowRouter router(comm_, by_input);
  for (Index point = 0; point < count(); ++point) {
    if (!mine.contains(slot_of(point))) continue;
    const auto row = by_slot.row(slot_of(point) - mine.begin);
    router.send(
        point, [&](Index local) { rows.row(local) = row; },
        [&](Bytes& bytes) { put(bytes, std::vector(row.begin(), row.end())); });
  }
  router.deliver([&](Index local, ByteReader& reader) {
    std::ranges::copy(reader.take_vector<double>(), rows.row(local).data());
  });
  return rows;
}

}  // namespace ensc
