#include "io/formats/pickled_strings.hpp"

#include <map>

#include "base/bytes.hpp"

namespace ensc {
namespace {

/// Python's pickletools documents the operations. The cells are what is pushed between the array's list and its
/// end.
std::optional<std::vector<std::string>> scan_pickle(std::string_view rest) {
  const auto take = [&](std::size_t bytes) {
    const std::string_view taken = rest.substr(0, bytes);
    rest.remove_prefix(taken.size());
    return taken;
  };
  const auto number = [&](std::size_t bytes) {
    const std::string_view digits = take(bytes);
    std::size_t value = 0;
    for (std::size_t i = digits.size(); i > 0; --i) value = 256 * value + static_cast<unsigned char>(digits[i - 1]);
    return value;
  };
  const std::map<char, std::size_t> operand_bytes{{'\x80', 1}, {'\x95', 8}, {'K', 1}, {'M', 2}, {'J', 4}};
  std::vector<std::string_view> memo;
  std::optional<std::vector<std::string>> cells;
  std::string_view top;
  while (!rest.empty()) {
    const char operation = take(1)[0];
    if (operation == '\x8c' || operation == 'X' || operation == 'C') {
      top = take(number(operation == 'X' ? 4 : 1));
    } else if (operation == 'h' || operation == 'j') {
      const std::size_t place = number(operation == 'h' ? 1 : 4);
      top = place < memo.size() ? memo[place] : "";
    } else if (operation == 'N' ||
               (operation == 'G' && (rest.starts_with("\x7F\xF8") || rest.starts_with("\xFF\xF8")))) {
      top = take(operation == 'G' ? 8 : 0).substr(0, 0);
    } else {
      if (operation == '\x94') memo.push_back(top);
      if (cells && operation == 't') return cells;
      if (cells && std::string_view("\x94\x95(ea").find(operation) == std::string_view::npos) return std::nullopt;
      if (operation == ']') cells.emplace();
      if (operand_bytes.contains(operation)) take(operand_bytes.at(operation));
      continue;
    }
    if (cells) cells->emplace_back(top);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<std::string>> read_pickled_strings(const h5::Object& dataset) {
  const h5::Handle type(H5Tvlen_create(H5T_NATIVE_UINT8));
  hvl_t pickle{};
  if (dataset.size() != 1 || H5Dread(dataset.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, &pickle) < 0)
    return std::nullopt;
  auto cells = scan_pickle({static_cast<const char*>(pickle.p), pickle.len});
  H5free_memory(pickle.p);
  return cells;
}

}  // namespace ensc
