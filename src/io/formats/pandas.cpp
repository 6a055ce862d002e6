#include <map>

#include "base/fail.hpp"
#include "io/formats/columns.hpp"
#include "io/formats/format.hpp"
#include "io/formats/pickled_strings.hpp"
#include "io/hdf5/sniff.hpp"

namespace ensc {
namespace {

struct Column {
  std::string name;
  h5::Object block;
  Index place;  ///< in the block
  bool is_feature;
};

class FrameArray final : public Array {
 public:
  explicit FrameArray(const std::vector<Column>& columns) {
    hsize_t feature = 0;
    for (const Column& column : columns) {
      if (!column.is_feature) continue;
      Block& block = blocks_[column.block.path()];
      if (!block.values) block = {open_array(column.block), column.block.shape()[1], {}};
      block.features.emplace_back(column.place, feature++);
    }
    features_ = feature;
  }

  [[nodiscard]] h5::Shape chunk() const override { return {1, std::max<hsize_t>(features_, 1)}; }

  /// Pieces are whole chunks, so a box has all the features.
  void read(const h5::Box& box, std::span<double> out) const override {
    for (const auto& [path, block] : blocks_) {
      std::vector<double> values(box.size[0] * block.width);
      block.values->read({{box.corner[0], 0}, {box.size[0], block.width}}, values);
      for (hsize_t row = 0; row < box.size[0]; ++row) {
        for (const auto& [place, feature] : block.features)
          out[row * features_ + feature] = values[row * block.width + place];
      }
    }
  }

 private:
  struct Block {
    std::unique_ptr<Array> values;
    hsize_t width = 0;
    std::vector<std::pair<hsize_t, hsize_t>> features;  // by place in the block
  };
  std::map<std::string, Block> blocks_;
  hsize_t features_ = 0;
};

/// In the frame's order. Refuses the table format, and columns with several levels.
std::vector<Column> columns_of(const h5::Object& group, Index rows) {
  if (!group.has("axis0") || group.at("axis0").has_attribute("shape"))
    refuse("{} is a pandas table, or a frame that is empty or has several levels of columns; convert it with: {}",
           group.name(), convert_command(group.file()));
  std::multimap<std::string, Column> by_name;
  for (int number = 0; group.has(fmt::format("block{}_values", number)); ++number) {
    const h5::Object block = group.at(fmt::format("block{}_values", number));
    const Names names = read_as_text(group.at(fmt::format("block{}_items", number)));
    const bool is_feature = block.is_numeric() && !block.has_attribute("value_type");  // which marks times
    if (is_feature && block.shape() != h5::Shape{static_cast<hsize_t>(rows), names.size()})
      refuse("{} has an unexpected shape; convert the frame with: {}", block.name(), convert_command(group.file()));
    for (Index place = 0; place < std::ssize(names); ++place)
      by_name.emplace(names[place], Column{names[place], block, place, is_feature});
  }
  std::vector<Column> columns;
  for (const std::string& name : read_as_text(group.at("axis0"))) {
    if (const auto found = by_name.lower_bound(name); found != by_name.end() && found->first == name)
      columns.push_back(by_name.extract(found).mapped());
  }
  return columns;
}

/// The column is then no feature.
Truth take_labels(Column& column, Index rows) {
  const std::string where = fmt::format("the column {} of {}", column.name, column.block.file());
  if (std::exchange(column.is_feature, false)) {
    std::vector<double> values(rows);
    open_array(column.block)->read({{0, static_cast<hsize_t>(column.place)}, {values.size(), 1}}, values);
    return classes_of(values, where);
  }
  const auto cells = read_pickled_strings(column.block);
  if (!cells || std::ssize(*cells) % std::max<Index>(rows, 1) != 0 ||
      std::ssize(*cells) < rows * (column.place + 1))
    refuse("{} holds neither plain numbers nor plain strings; convert the frame with: {}", where,
           convert_command(column.block.file()));
  Names labels;
  for (Index row = 0; row < rows; ++row)
    labels.push_back((*cells)[row * (std::ssize(*cells) / rows) + column.place]);
  return classes_of(labels);
}

/// A DataFrame, as to_hdf() writes it by default: columns of one type share a block.
class Pandas final : public Format {
  [[nodiscard]] bool holds(const h5::Object& object) const override {
    return object.text_attribute("pandas_type").starts_with("frame");
  }
  [[nodiscard]] bool is_matrix(const h5::Object& /*object*/) const override { return true; }
  [[nodiscard]] StoredMatrix matrix(const h5::Object& object, const std::string& label_column) const override {
    const auto index = object.find(object.has("axis1") ? "axis1" : "axis1_label0");
    const Index rows = index ? index->size() : 0;
    std::vector<Column> columns = columns_of(object, rows);
    StoredMatrix frame{object, StoredMatrix::Form::dense, {}};
    for (Column& column : columns) {
      if (!label_column.empty() && column.name == label_column && !frame.labels)
        frame.labels = take_labels(column, rows);
      if (column.is_feature) frame.column_titles.push_back(column.name);
    }
    frame.shape = {static_cast<hsize_t>(rows), frame.column_titles.size()};
    frame.table = std::make_shared<FrameArray>(columns);
    return frame;
  }
  [[nodiscard]] std::optional<AxisChoice> convention(const h5::Object& /*matrix*/) const override {
    return {{Axis::rows, "and the features its numeric columns"}};
  }
  [[nodiscard]] NamePaths name_paths(const h5::Object& matrix) const override {
    return {{matrix.path() + "/axis1"}, {}, ""};
  }
};

}  // namespace

const Format& pandas_format() {
  static const Pandas format;
  return format;
}

}  // namespace ensc
