#include "io/formats/columns.hpp"

#include <charconv>
#include <fstream>
#include <map>
#include <sstream>

#include "base/fail.hpp"
#include "io/hdf5/array.hpp"

namespace ensc {
namespace {

/// Classes are numbered in the order of their values.
template <class Value, class IsMissing>
Truth number_classes(const std::vector<Value>& values, IsMissing is_missing) {
  std::map<Value, Id> numbers;
  for (const Value& value : values) {
    if (!is_missing(value)) numbers.emplace(value, 0);
  }
  Truth truth;
  for (auto& [value, number] : numbers) {
    number = static_cast<Id>(truth.names.size());
    truth.names.push_back(fmt::format("{}", value));
  }
  for (const Value& value : values) truth.classes.push_back(is_missing(value) ? -1 : numbers.at(value));
  return truth;
}

/// For integers that float64 cannot tell apart. `rounded` says which are missing.
template <class Whole>
Truth number_huge_classes(const h5::Object& dataset, const std::vector<double>& rounded) {
  const std::vector<Whole> values = dataset.read<Whole>();
  return number_classes(values, [&](const Whole& value) { return std::isnan(rounded[&value - values.data()]); });
}

Truth read_plain(const h5::Object& dataset) {
  dataset.require_readable();
  const h5::Handle type = dataset.type();
  if (H5Tget_class(type.id()) == H5T_STRING) {
    const std::string fill = dataset.text_attribute("_FillValue");
    const std::string missing = dataset.text_attribute("missing_value");
    return number_classes(read_as_text(dataset),
                          [&](const std::string& text) { return text.empty() || text == fill || text == missing; });
  }
  if (!dataset.is_numeric())
    refuse("{} holds {} data; save the labels as integers or strings", dataset.name(), dataset.type_name());
  const std::vector<double> values = read_array(dataset);
  if (H5Tget_class(type.id()) == H5T_INTEGER &&
      std::ranges::any_of(values, [](double value) { return std::abs(value) >= 0x1p53; }))
    return H5Tget_sign(type.id()) == H5T_SGN_NONE ? number_huge_classes<std::uint64_t>(dataset, values)
                                                  : number_huge_classes<Index>(dataset, values);
  return classes_of(values, dataset.name());
}

Truth read_categorical(const h5::Object& codes, const h5::Object& categories) {
  const Truth listed =
      H5Tget_class(categories.type().id()) == H5T_FLOAT
          ? number_classes(categories.read<double>(), [](double value) { return std::isnan(value); })
          : read_truth(categories);
  std::vector<std::string> values;
  for (const double stored : read_array(codes)) {
    const auto code = std::isnan(stored) ? -1 : static_cast<Index>(std::clamp(stored, -0x1p53, 0x1p53));
    if (code < -1 || code >= std::ssize(listed.classes))
      refuse("{}: point {} has the code {}, but there are {} categories; write the column again", codes.name(),
             values.size(), code, listed.classes.size());
    values.push_back(code < 0 || listed.classes[code] < 0 ? "" : listed.names[listed.classes[code]]);
  }
  return classes_of(values);
}

}  // namespace

std::optional<Index> vector_length(const h5::Object& object) {
  if (object.has("codes") && object.has("categories")) return object.at("codes").size();
  if (object.has("values") && object.has("mask")) return object.at("values").size();
  const auto is_long = [](hsize_t length) { return length != 1; };
  if (object.is_dataset() && std::ranges::count_if(object.shape(), is_long) <= 1) return object.size();
  return std::nullopt;
}

Names read_as_text(const h5::Object& vector) {
  Names names;
  if (vector.type_name() == "string") {
    const Format& format = format_of(vector);
    for (std::string& text : names = vector.read_strings()) text = format.decoded(std::move(text));
  } else if (vector.type_name().starts_with("float")) {
    for (const double value : vector.read<double>()) names.push_back(fmt::format("{}", value));
  } else {
    const Truth coded = read_truth(vector);
    for (const Id code : coded.classes) names.push_back(code < 0 ? "" : coded.names[code]);
  }
  return names;
}

bool are_mere_numbers(const Names& names) {
  return std::ranges::all_of(names,
                             [&](const std::string& name) { return name == std::to_string(&name - names.data()); });
}

std::vector<Names> read_names(const h5::Object& root, const std::vector<std::string>& paths, Index count,
                              std::vector<std::string>& warnings, std::size_t most) {
  std::vector<Names> found;
  for (const std::string& path : paths) {
    const auto object = found.size() < most && !path.empty() ? root.find(path) : std::nullopt;
    const auto length = object ? vector_length(*object) : std::nullopt;
    if (!length || (object->is_dataset() && object->type_name() != "string" &&
                    object->type_name().find("int") == std::string::npos))
      continue;
    if (*length != count) {
      warnings.push_back(
          fmt::format("{} has {} names where {} are needed, so they are not used", object->name(), *length, count));
    } else if (Names names = read_as_text(*object); !are_mere_numbers(names)) {
      found.push_back(std::move(names));
    }
  }
  return found;
}

Truth classes_of(const std::vector<double>& labels, const std::string& where) {
  for (std::size_t point = 0; point < labels.size(); ++point) {
    if (std::isinf(labels[point]) || (!std::isnan(labels[point]) && labels[point] != std::floor(labels[point])))
      refuse("{}: point {} has the label {}, which is not a whole number; give --truth a vector of classes", where,
             point, labels[point]);
  }
  return number_classes(labels, [](double value) { return std::isnan(value); });
}

Truth classes_of(const std::vector<std::string>& labels) {
  return number_classes(labels, [](const std::string& text) { return text.empty(); });
}

Truth read_text_truth(const std::string& file, std::optional<Index> expected) {
  std::ostringstream whole;
  whole << std::ifstream(file).rdbuf();
  std::string text = whole.str();
  if (text.find('\0') != std::string::npos)
    refuse("{} is not UTF-8 text, and may be UTF-16; save the labels as UTF-8", file);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  const char ending = text.find('\n') == std::string::npos ? '\r' : '\n';
  std::istringstream lines(text);
  std::vector<std::string> labels;
  std::vector<double> numbers;
  for (std::string line; std::getline(lines, line, ending);) {
    const char* const padding = " \t\r\"";
    line.erase(line.find_last_not_of(padding) + 1).erase(0, line.find_first_not_of(padding));
    if (line == "NA" || line == "NaN" || line == "nan") line.clear();
    double number = NAN;
    const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), number);
    if (line.empty() || (error == std::errc() && end == line.data() + line.size() && std::abs(number) < 0x1p53))
      numbers.push_back(number);
    labels.push_back(line);
  }
  const bool all_numbers = numbers.size() == labels.size();
  while (std::ssize(labels) > expected.value_or(0) && labels.back().empty()) labels.pop_back();
  if (std::ssize(labels) - 1 == expected)
    refuse("{} has {} lines for {} points; if its first, '{}', is a header, remove it", file, labels.size(),
           *expected, labels[0].substr(0, 60));
  const auto has_columns = [](const std::string& line) { return line.find_first_of(",;\t") != std::string::npos; };
  if (!labels.empty() && std::ranges::all_of(labels, has_columns))
    refuse("{} has several columns; give a file with one label on each line", file);
  numbers.resize(labels.size());
  return all_numbers ? classes_of(numbers, file) : classes_of(labels);
}

Truth read_truth(const h5::Object& object) {
  if (object.has("codes")) return read_categorical(object.at("codes"), object.at("categories"));
  if (object.has("mask")) {
    Truth truth = read_plain(object.at("values"));
    const auto mask = object.at("mask").read<std::int8_t>(0, std::ssize(truth.classes));
    for (std::size_t i = 0; i < truth.classes.size() && i < mask.size(); ++i)
      truth.classes[i] = mask[i] != 0 ? -1 : truth.classes[i];
    return truth;
  }
  if (object.has_attribute("categories")) {  // AnnData 0.7 keeps them beside the column
    const std::size_t slash = object.path().rfind('/');
    const std::string path = object.path().substr(0, slash) + "/__categories" + object.path().substr(slash);
    if (const auto categories = object.root().find(path)) return read_categorical(object, *categories);
  }
  return read_plain(object);
}

}  // namespace ensc
