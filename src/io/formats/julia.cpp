#include "io/formats/format.hpp"

namespace ensc {
namespace {

/// Julia's JLD and JLD2.
class Julia final : public Format {
  [[nodiscard]] bool holds(const h5::Object& object) const override {
    return object.file_starts_with("HDF5-based Julia") || object.file_starts_with("Julia data file");
  }
  [[nodiscard]] std::string doubt() const override {
    return "Julia files hold them either way, and appear transposed";
  }
};

}  // namespace

const Format& julia_format() {
  static const Julia format;
  return format;
}

}  // namespace ensc
