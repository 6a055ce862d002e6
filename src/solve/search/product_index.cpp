#include "solve/search/product_index.hpp"

#include "kernels/products.hpp"
#include "kernels/tiles.hpp"
#include "solve/search/slacks.hpp"
#include "solve/search/tuning.hpp"

namespace ensc {
namespace {

constexpr Index kLanes = 16;

class ProductSearcher final : public Searcher {
 public:
  ProductSearcher(const SearchIndex& index, const GramTable& table)
      : atoms_(index.atoms()), table_(table), ids_(index.ids().begin(), index.ids().end()) {
    std::ranges::sort(ids_);  // the order of memory
  }

  void search(std::span<Inquiry* const> inquiries) override {
    std::vector<Inquiry*> waiting;
    for (Inquiry* inquiry : inquiries)
      suits_table(inquiry->query) ? search_table(*inquiry) : waiting.push_back(inquiry);
    for (Index first = 0; first < std::ssize(waiting); first += kLanes)
      search_sparse(std::span(waiting).subspan(first, std::min(kLanes, std::ssize(waiting) - first)));
  }

 private:
  [[nodiscard]] bool suits_table(const Query& query) const {
    return !table_.empty() && query.terms &&
           (!atoms_.is_sparse() || static_cast<double>(std::ssize(query.terms->atoms) * atoms_.count) <
                                       tuning::kTableSearchShare * static_cast<double>(atoms_.stored_values()));
  }

  void search_table(Inquiry& inquiry) {
    const auto& [support, coefficients] = *inquiry.query.terms;
    sums_.assign(table_.row(inquiry.query.excluded), table_.row(inquiry.query.excluded) + atoms_.count);
    ones_.resize(atoms_.count, 1);
    Atoms{table_.row(0), Stored::float64, atoms_.count, atoms_.count, ones_.data()}.subtract(
        support, coefficients.data(), sums_.data());
    double terms = 1;
    for (const double coefficient : coefficients) terms += std::abs(coefficient);
    const double unit = atoms_.longest * atoms_.longest;
    list(inquiry, unit, [&, per_unit = 1 / unit](Index, Id atom) {
      return std::abs(sums_[atom]) * per_unit + slack::kTableProduct * terms;
    });
  }

  void search_sparse(std::span<Inquiry* const> inquiries) {
    columns_.resize((atoms_.dimension + 1) * kLanes);
    float* columns = cache_aligned(columns_.data());
    std::array<double, kLanes> lengths{};
    std::array<double, kLanes> factors{};
    for (Index lane = 0; lane < std::ssize(inquiries); ++lane) {
      lengths[lane] = inquiries[lane]->query.vector.norm();
      factors[lane] = lengths[lane] > 0 ? 1 / lengths[lane] : 0;
    }
    constexpr Index band = 256;  // features whose rows stay in the first cache
    for (Index first = 0; first < atoms_.dimension; first += band) {
      for (Index lane = 0; lane < std::ssize(inquiries); ++lane) {
        const double* vector = inquiries[lane]->query.vector.data();
        for (Index k = first, end = std::min(first + band, atoms_.dimension); k < end; ++k)
          columns[k * kLanes + lane] = static_cast<float>(factors[lane] * vector[k]);
      }
    }
    products_.resize(ids_.size() * kLanes);
    atoms_.multiply(ids_, columns, products_.data());
    for (Index lane = 0; lane < std::ssize(inquiries); ++lane) {
      list(*inquiries[lane], lengths[lane] * atoms_.longest,
           [&, per_length = 1 / atoms_.longest](Index place, Id atom) {
             const auto steps =
                 static_cast<double>(atoms_.offsets[atom + 1] - atoms_.offsets[atom] + slack::kSparseSteps);
             return std::abs(products_[place * kLanes + lane]) * atoms_.scales[atom] * per_length +
                    slack::kSparseStep * steps;
           });
    }
  }

  /// bound(place, atom) is at least the atom's score, in the unit.
  template <class Bound>
  void list(Inquiry& inquiry, double unit, Bound bound) {
    const Query& query = inquiry.query;
    Hits& hits = inquiry.hits;
    const double level = query.floor < unit * 1e30 ? query.floor / unit : HUGE_VAL;
    bounds_.resize(ids_.size() + 2 * kernels::kTileAtoms);
    listed_.resize(bounds_.size());
    kernels::Probe probe;
    probe.bounds = bounds_.data();
    probe.positions = listed_.data();
    for (Index place = 0; place < std::ssize(ids_); ++place) {
      const double score = bound(place, ids_[place]) * (1 + slack::kCompareFloats);
      bounds_[probe.hit_count] = static_cast<float>(score);
      listed_[probe.hit_count] = ids_[place];
      probe.hit_count += static_cast<Index>(score > level) & static_cast<Index>(ids_[place] != query.excluded);
    }
    hits.unit = unit;
    hits.ceiling = query.floor;
    if (probe.hit_count > query.wanted + query.wanted / 8) {
      kernels::raise_threshold(probe, query.wanted);
      hits.ceiling = std::max(probe.threshold * unit, std::nextafter(query.floor, HUGE_VAL));
    }
    hits.atoms.assign(listed_.begin(), listed_.begin() + probe.hit_count);
    hits.bounds.assign(bounds_.begin(), bounds_.begin() + probe.hit_count);
  }

  const Atoms& atoms_;
  const GramTable& table_;
  std::vector<Id> ids_;  // to be searched, ascending
  std::vector<double> sums_;
  std::vector<double> ones_;
  std::vector<float> columns_;
  std::vector<float> products_;
  std::vector<float> bounds_;
  std::vector<Id> listed_;
};

}  // namespace

SearchIndex::Abilities ProductIndex::abilities() const {
  const bool reads_table = !table_.empty();
  return {false, true, reads_table ? 0 : std::ssize(ids()) / tuning::kReserveShare,
          atoms().is_sparse() ? kLanes : 1};
}

std::unique_ptr<Searcher> ProductIndex::searcher(const std::atomic<bool>& /*halt*/) const {
  return std::make_unique<ProductSearcher>(*this, table_);
}

}  // namespace ensc
