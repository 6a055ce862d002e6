#include "solve/local/true_violations.hpp"

#include <mutex>

#include "base/sampling.hpp"
#include "kernels/atom_products.hpp"
#include "parallel/partition.hpp"

namespace ensc {
namespace {

constexpr Index kMeasuredPoints = 128;
/// Long residuals go fewer at a time.
constexpr Index kMostResidualValues = 1'000'000;

std::vector<Solution> gather_sample(const Communicator& comm, const Partition& partition,
                                    const std::vector<Solution>& solutions) {
  Bytes own;
  for (const Id slot : spread_sample(first_ids(partition.rows()), kMeasuredPoints)) {
    if (partition.mine().contains(slot)) solutions[slot - partition.mine().begin].pack(own);
  }
  const Bytes all = comm.gather(own);
  std::vector<Solution> sample;
  for (ByteReader reader(all); !reader.empty();) sample.push_back(Solution::unpack(reader));
  return sample;
}

/// For each solution, the highest score among this rank's atoms outside its support.
Vector highest_scores(const Communicator& comm, const Atoms& atoms, std::span<const Id> slots,
                      std::span<const Solution> sample) {
  Matrix residuals(std::ssize(sample), atoms.dimension);
  for (Index i = 0; i < residuals.rows(); ++i) {
    residuals.row(i) = rows_of(atoms, slots.subspan(place(sample[i].facts.slot), 1));
    atoms.subtract(sample[i].atoms, sample[i].values.data(), residuals.row(i).data());
  }
  const Partition partition(comm, std::ssize(slots));
  Vector highest = Vector::Zero(residuals.rows());
  std::mutex mutex;
  partition.for_blocks(comm, [&](Range block) {
    const auto ids = slots.subspan(partition.mine().begin + block.begin, block.size());
    const Matrix scores = products_with(atoms, ids, residuals).cwiseAbs();
    const std::scoped_lock lock(mutex);
    for (Index i = 0; i < scores.rows(); ++i) {
      for (Index j = 0; j < scores.cols(); ++j) {
        if (scores(i, j) > highest[i] && ids[j] != slots[place(sample[i].facts.slot)] &&
            !std::ranges::binary_search(sample[i].atoms, ids[j]))
          highest[i] = scores(i, j);
      }
    }
  });
  return highest;
}

}  // namespace

void measure_true_violations(const Communicator& comm, const Atoms& atoms, std::span<const Id> slots, double lambda,
                             std::vector<Solution>& solutions) {
  const Partition partition(comm, std::ssize(slots));
  const std::vector<Solution> sample = gather_sample(comm, partition, solutions);
  for (Solution& solution : solutions) solution.facts.violation = NAN;
  const Index band = std::max<Index>(kMostResidualValues / atoms.dimension, 1);
  for (Index first = 0; first < std::ssize(sample); first += band) {
    const auto some = std::span(sample).subspan(first, std::min(band, std::ssize(sample) - first));
    const Vector highest = highest_scores(comm, atoms, slots, some);
    for (Index i = 0; i < highest.size(); ++i) {
      const Solution::Facts& facts = some[i].facts;
      const double violation = std::max(facts.violation, facts.gamma * comm.max(highest[i]) - lambda);
      if (partition.mine().contains(place(facts.slot)))
        solutions[place(facts.slot) - partition.mine().begin].facts.violation = violation;
    }
  }
}

}  // namespace ensc
