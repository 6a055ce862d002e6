#include "io/hdf5/conventions.hpp"

#include <cctype>
#include <sstream>

#include "base/fail.hpp"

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

/// Writers print a marker past this, such as the least float32, to as few as six digits.
constexpr double kHugeMarker = 1e30;
constexpr double kSixDigits = 1e-5;

/// Writers differ in case, spaces and underscores.
std::string plain_letters(std::string text) {
  std::erase_if(text, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

/// The values of the attributes with these names, in plain letters. Text gives the number that it spells, if any.
std::vector<double> values_named(const h5::Object& dataset, std::initializer_list<std::string_view> names) {
  std::vector<double> values;
  for (const std::string& name : dataset.attribute_names()) {
    if (std::ranges::count(names, plain_letters(name)) == 0) continue;
    std::ranges::copy(dataset.number_attribute(name.c_str()), std::back_inserter(values));
    std::string text = dataset.text_attribute(name.c_str());
    text.erase(0, text.find_first_not_of("([{"));  // a list has the same value for each band
    if (double value = 0; std::istringstream(text) >> value) values.push_back(value);
  }
  return values;
}

bool holds_reals(const h5::Object& dataset, const char* name) {
  const h5::Handle attribute(H5Aopen(dataset.id(), name, H5P_DEFAULT));
  return H5Tget_class(h5::Handle(H5Aget_type(attribute.id())).id()) == H5T_FLOAT;
}

}  // namespace

Conventions::Conventions(const h5::Object& dataset, bool imagery) {
  const auto numbers = [&](const char* name, std::size_t count) {
    std::vector<double> values = dataset.number_attribute(name);
    if (dataset.has_attribute(name) && values.size() != count)
      refuse("the attribute {} of {} is not {}, so its values cannot be read; correct or remove it", name,
             dataset.name(), count == 2 ? "two numbers" : "a number");
    return values;
  };
  const h5::Handle type = dataset.type();
  const std::size_t bytes = H5Tget_size(type.id());
  const bool is_float = H5Tget_class(type.id()) == H5T_FLOAT;
  if (!is_float && (plain_letters(dataset.text_attribute("_Unsigned")) == "true" ||
                    values_named(dataset, {"unsigned"}) == std::vector{1.0}))
    wrap_ = std::ldexp(1.0, static_cast<int>(8 * bytes));
  // An attribute may be wider than the data, which holds it rounded.
  const auto as_stored = [&](double value) {
    std::array<double, 2> cell{value};
    if (is_float && std::abs(value) < kHugeMarker) {
      H5Tconvert(H5T_NATIVE_DOUBLE, type.id(), 1, cell.data(), nullptr, H5P_DEFAULT);
      H5Tconvert(type.id(), H5T_NATIVE_DOUBLE, 1, cell.data(), nullptr, H5P_DEFAULT);
    }
    return cell[0] + (value < 0 ? wrap_ : 0);
  };
  missing_ = values_named(dataset, {"fillvalue", "missingvalue"});
  if (imagery)
    std::ranges::copy(values_named(dataset, {"dataignorevalue", "nodata", "nodataval", "nodatavals", "nodatavalue",
                                             "gdalnodata"}),
                      std::back_inserter(missing_));
  if (const auto fill = chosen_fill(dataset)) missing_.push_back(*fill);
  std::ranges::transform(missing_, missing_.begin(), as_stored);
  std::erase_if(missing_, [](double value) { return std::isnan(value); });

  for (const double value : numbers("scale_factor", 1)) scale_ = value;
  for (const double value : numbers("add_offset", 1)) offset_ = value;
  const auto limit = [&](const char* name, double value, bool is_upper) {
    // Real limits on packed whole numbers are in the units of the unpacked values.
    if (!is_float && packed() && holds_reals(dataset, name)) {
      (is_upper == (scale_ > 0) ? greatest_ : least_) = std::round((value - offset_) / scale_);
    } else {
      (is_upper ? greatest_ : least_) = as_stored(value);
    }
  };
  for (const double value : numbers("valid_min", 1)) limit("valid_min", value, false);
  for (const double value : numbers("valid_max", 1)) limit("valid_max", value, true);
  if (const auto range = numbers("valid_range", 2); !range.empty()) {
    limit("valid_range", range[0], false);
    limit("valid_range", range[1], true);
  }
  if (!imagery || packed()) return;
  // NEON and ENVI give what the reflectance was multiplied by. Others use NEON's name for the inverse.
  const bool is_neon = !values_named(dataset, {"dataignorevalue"}).empty();
  for (const double value :
       values_named(dataset, {"reflectancescalefactor", is_neon ? "scalefactor" : "reflectancescalefactor"})) {
    if (value > 1) scale_ = 1 / value;
  }
}

void Conventions::apply(std::span<double> values, bool unpack) const {
  if (missing_.empty() && !packed() && wrap_ == 0 && least_ == -HUGE_VAL && greatest_ == HUGE_VAL) return;
  for (double& value : values) {
    value += value < 0 ? wrap_ : 0;
    const bool missing =
        value < least_ || value > greatest_ || std::ranges::any_of(missing_, [&](double marker) {
          return value == marker || (std::abs(marker) >= kHugeMarker && std::abs(value / marker - 1) < kSixDigits);
        });
    value = missing ? NAN : unpack ? value * scale_ + offset_ : value;
  }
}

}  // namespace ensc
