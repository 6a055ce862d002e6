#include "io/conventions.hpp"

#include "core/fail.hpp"

namespace ensc {
namespace {

/// The value that the writer chose for cells that were never written, if it cannot pass for data. Zero can, and so
/// can any byte, as netCDF's conventions say too.
std::optional<double> chosen_fill(const h5::Object& dataset) {
  const h5::Handle creation(H5Dget_create_plist(dataset.id()));
  H5D_fill_value_t kind = H5D_FILL_VALUE_UNDEFINED;
  double fill = 0;
  if (H5Pfill_value_defined(creation.id(), &kind) < 0 || kind != H5D_FILL_VALUE_USER_DEFINED ||
      H5Pget_fill_value(creation.id(), H5T_NATIVE_DOUBLE, &fill) < 0 || fill == 0 ||
      H5Tget_size(dataset.type().id()) == 1)
    return std::nullopt;
  return fill;
}

}  // namespace

Conventions::Conventions(const h5::Object& dataset) {
  const auto numbers = [&](const char* name, std::size_t count) {
    std::vector<double> values = dataset.number_attribute(name);
    if (dataset.has_attribute(name) && (values.empty() || (count > 0 && values.size() != count)))
      refuse("the attribute {} of {} is not {}, so its values cannot be read; correct or remove it", name,
             dataset.name(), count == 2 ? "two numbers" : "a number");
    return values;
  };
  const h5::Handle type = dataset.type();
  const std::size_t bytes = H5Tget_size(type.id());
  const bool is_float = H5Tget_class(type.id()) == H5T_FLOAT;
  if (!is_float && dataset.text_attribute("_Unsigned") == "true")
    wrap_ = std::ldexp(1.0, static_cast<int>(8 * bytes));
  // An attribute may be wider than the data, which holds it rounded.
  const auto as_stored = [&](double value) {
    std::array<double, 2> cell{value};
    if (is_float) {
      H5Tconvert(H5T_NATIVE_DOUBLE, type.id(), 1, cell.data(), nullptr, H5P_DEFAULT);
      H5Tconvert(type.id(), H5T_NATIVE_DOUBLE, 1, cell.data(), nullptr, H5P_DEFAULT);
    }
    return cell[0] + (value < 0 ? wrap_ : 0);
  };
  for (const char* name : {"_FillValue", "missing_value"}) {
    for (const double value : numbers(name, 0)) missing_.push_back(as_stored(value));
  }
  if (const auto fill = chosen_fill(dataset)) missing_.push_back(as_stored(*fill));
  std::erase_if(missing_, [](double value) { return std::isnan(value); });
  for (const double value : numbers("valid_min", 1)) least_ = as_stored(value);
  for (const double value : numbers("valid_max", 1)) greatest_ = as_stored(value);
  if (const auto range = numbers("valid_range", 2); !range.empty()) {
    least_ = as_stored(range[0]);
    greatest_ = as_stored(range[1]);
  }
  for (const double value : numbers("scale_factor", 1)) scale_ = value;
  for (const double value : numbers("add_offset", 1)) offset_ = value;
}

void Conventions::apply(std::span<double> values, bool unpack) const {
  if (missing_.empty() && !packed() && wrap_ == 0 && least_ == -HUGE_VAL && greatest_ == HUGE_VAL) return;
  for (double& value : values) {
    value += value < 0 ? wrap_ : 0;
    const bool missing = value < least_ || value > greatest_ || std::ranges::count(missing_, value) > 0;
    value = missing ? NAN : unpack ? value * scale_ + offset_ : value;
  }
}

}  // namespace ensc
