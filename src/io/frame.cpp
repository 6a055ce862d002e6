#include "io/frame.hpp"

#include <map>

#include "core/fail.hpp"
#include "io/names.hpp"
#include "io/pickled_strings.hpp"
#include "io/sniff.hpp"
#include "io/truth_reader.hpp"

namespace ensc {
namespace {

class FrameArray final : public Array {
 public:
  explicit FrameArray(const std::vector<Frame::Column>& columns) {
    hsize_t feature = 0;
    for (const Frame::Column& column : columns) {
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

}  // namespace

Frame::Frame(const h5::Object& group) {
  if (!group.has("axis0") || group.at("axis0").has_attribute("shape"))
    refuse("{} is a pandas table, or a frame that is empty or has several levels of columns; convert it with: {}",
           group.name(), convert_command(group.file()));
  rows_ = group.at(group.has("axis1") ? "axis1" : "axis1_label0").size();
  std::multimap<std::string, Column> by_name;
  for (int number = 0; group.has(fmt::format("block{}_values", number)); ++number) {
    const h5::Object block = group.at(fmt::format("block{}_values", number));
    const Names names = read_as_text(group.at(fmt::format("block{}_items", number)));
    const bool is_feature = block.is_numeric() && !block.has_attribute("value_type");  // which marks times
    if (is_feature && block.shape() != h5::Shape{static_cast<hsize_t>(rows_), names.size()})
      refuse("{} has an unexpected shape; convert the frame with: {}", block.name(), convert_command(group.file()));
    for (Index place = 0; place < std::ssize(names); ++place)
      by_name.emplace(names[place], Column{names[place], block, place, is_feature});
  }
  for (const std::string& name : read_as_text(group.at("axis0"))) {
    if (const auto found = by_name.lower_bound(name); found != by_name.end() && found->first == name)
      columns_.push_back(by_name.extract(found).mapped());
  }
}

bool Frame::has_column(const std::string& name) const {
  return std::ranges::count(columns_, name, &Column::name) > 0;
}

Truth Frame::take_labels(const std::string& name) {
  Column& column = *std::ranges::find(columns_, name, &Column::name);
  const std::string where = fmt::format("the column {} of {}", name, column.block.file());
  if (std::exchange(column.is_feature, false)) {
    std::vector<double> values(rows_);
    open_array(column.block)->read({{0, static_cast<hsize_t>(column.place)}, {values.size(), 1}}, values);
    return classes_of(values, where);
  }
  const auto cells = read_pickled_strings(column.block);
  if (!cells || std::ssize(*cells) % std::max<Index>(rows_, 1) != 0 ||
      std::ssize(*cells) < rows_ * (column.place + 1))
    refuse("{} holds neither plain numbers nor plain strings; convert the frame with: {}", where,
           convert_command(column.block.file()));
  Names labels;
  for (Index row = 0; row < rows_; ++row)
    labels.push_back((*cells)[row * (std::ssize(*cells) / rows_) + column.place]);
  return classes_of(labels);
}

std::vector<std::string> Frame::feature_names() const {
  Names names;
  for (const Column& column : columns_) {
    if (column.is_feature) names.push_back(column.name);
  }
  return names;
}

std::unique_ptr<Array> Frame::values() const { return std::make_unique<FrameArray>(columns_); }

}  // namespace ensc
