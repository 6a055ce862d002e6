#include <limits>

#include "core/fail.hpp"
#include "core/sparse.hpp"
#include "io/array.hpp"
#include "io/sources.hpp"

namespace ensc {
namespace {

/// Pieces are runs of the compressed axis, called lines here.
class SparseSource final : public StoredSource {
 public:
  SparseSource(const StoredMatrix& matrix, Axis axis)
      : StoredSource(matrix, axis), by_point_((matrix.form == StoredMatrix::Form::csr) == (axis == Axis::rows)) {
    const Index lines = by_point_ ? points() : features();
    if (std::max(lines, width()) > std::numeric_limits<Id>::max()) return;  // refused for its size before any read
    const h5::Object pointers = *matrix.part("indptr");
    const auto indices = matrix.part("indices");
    const auto values = matrix.part("data");
    for (const auto& part : {std::optional(pointers), indices, values}) {
      if (!part) continue;
      if (part->shape().size() != 1 || !part->is_numeric())
        malformed(fmt::format("{} is not a vector of real numbers but {}", part->path(), part->type_name()));
    }
    if (indices) indices_ = open_array(*indices);
    if (values) values_ = open_array(*values);
    if (pointers.size() != lines + 1)
      malformed(fmt::format("its shape calls for {} index pointers, but {} has {}", lines + 1, pointers.path(),
                            pointers.size()));
    offsets_ = whole_numbers(*open_array(pointers), 0, lines + 1);
    if (offsets_[0] != 0 || !std::ranges::is_sorted(offsets_))
      malformed(fmt::format("the index pointers in {} do not rise from 0", pointers.path()));
    const Index index_count = indices ? indices->size() : 0;
    const Index value_count = values ? values->size() : 0;
    // Only MATLAB stores spare entries.
    if (offsets_.back() > std::min(index_count, value_count) ||
        (offsets_.back() < std::max(index_count, value_count) && !matrix.object.has("jc"))) {
      malformed(fmt::format("its index pointers end at {}, but it has {} indices and {} values", offsets_.back(),
                            index_count, value_count));
    }
    for (Index line = 0; line < lines; ++line) {
      if (line == 0 || offsets_[line] - offsets_[starts_.back()] > 4 * kPieceEntries) starts_.push_back(line);
    }
    starts_.push_back(lines);
  }

  [[nodiscard]] Index pieces() const override { return std::ssize(starts_) - 1; }

  [[nodiscard]] Piece read(Index number) const override {
    const Range lines{starts_[number], starts_[number + 1]};
    const Index first = offsets_[lines.begin];
    const Index count = offsets_[lines.end] - first;
    std::vector<Index> indices;
    std::vector<double> values;
    if (count > 0) {
      indices = whole_numbers(*indices_, first, count);
      values = numbers(*values_, first, count);
    }
    std::vector<Entry> entries;
    entries.reserve(count);
    for (Index line = lines.begin; line < lines.end; ++line) {
      for (Index entry = offsets_[line] - first; entry < offsets_[line + 1] - first; ++entry) {
        if (!Range{0, width()}.contains(indices[entry])) {
          malformed(fmt::format("{} {} has the index {}, outside 0 to {}", by_point_ ? "point" : "feature", line,
                                indices[entry], width() - 1));
        }
        entries.push_back({static_cast<Id>(line), static_cast<Id>(indices[entry]), values[entry]});
      }
    }
    const Range across{0, width()};
    return {by_point_ ? lines : across,
            by_point_ ? across : lines,
            by_point_ ? Piece::Form::sparse_by_point : Piece::Form::sparse_by_feature,
            {},
            assemble(entries, lines)};
  }

 private:
  [[nodiscard]] Index width() const { return by_point_ ? features() : points(); }

  [[noreturn]] void malformed(const std::string& fault) const {
    refuse("the sparse matrix {} is malformed: {}; write it again", name(), fault);
  }

  static std::vector<double> numbers(const Array& vector, Index first, Index count) {
    std::vector<double> values(count);
    vector.read({{static_cast<hsize_t>(first)}, {static_cast<hsize_t>(count)}}, values);
    return values;
  }

  [[nodiscard]] std::vector<Index> whole_numbers(const Array& vector, Index first, Index count) const {
    std::vector<Index> whole;
    whole.reserve(count);
    for (const double value : numbers(vector, first, count)) {
      if (std::isnan(value)) malformed("some of its indices are missing, or were never written");
      if (!(std::abs(value) < 0x1p53) ||
          value != static_cast<double>(whole.emplace_back(static_cast<Index>(value))))
        malformed(fmt::format("it holds the index {}", value));
    }
    return whole;
  }

  bool by_point_;
  std::unique_ptr<Array> indices_;
  std::unique_ptr<Array> values_;
  std::vector<Index> offsets_;
  std::vector<Index> starts_;
};

}  // namespace

std::unique_ptr<PointSource> sparse_source(const StoredMatrix& matrix, Axis axis) {
  return std::make_unique<SparseSource>(matrix, axis);
}

}  // namespace ensc
