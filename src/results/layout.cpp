#include "results/layout.hpp"

#include <numeric>

namespace ensc {

void Layout::add(Dataset dataset) {
  const std::vector<Index> counts = comm_.gather(std::vector{dataset.rows});
  dataset.first_row = std::reduce(counts.begin(), counts.begin() + comm_.rank());
  dataset.total_rows = std::reduce(counts.begin(), counts.end());
  datasets_.push_back(std::move(dataset));
}

void Layout::own(const std::string& path, const SparseRows& rows, Index columns) {
  own(path + "/data", rows.values);
  own<Index>(path + "/indices", rows.indices);
  std::vector<Index> ends(rows.offsets.begin() + (comm_.is_root() ? 0 : 1), rows.offsets.end());
  for (Index& end : ends) end += datasets_.back().first_row;
  const Index count = std::ssize(ends);
  own_rows(path + "/indptr", keep(std::move(ends)), count);
  attributes(path, {{"encoding-type", "csr_matrix"},
                    {"encoding-version", "0.1.0"},
                    {"shape", std::vector{datasets_.back().total_rows - 1, columns}}});
}

void Layout::whole(const std::string& path, const std::vector<std::string>& strings) {
  std::size_t width = 1;
  for (const std::string& text : strings) width = std::max(width, text.size());
  std::vector<char> letters(width * strings.size());
  for (std::size_t i = 0; i < strings.size(); ++i) std::ranges::copy(strings[i], &letters[i * width]);
  const Element type{Element::Kind::text, static_cast<Index>(comm_.max(static_cast<double>(width)))};
  add({path, type, type, keep(std::move(letters)), comm_.is_root() ? std::ssize(strings) : 0, {}});
}

}  // namespace ensc
