#pragma once

#include "core/truth.hpp"
#include "io/array.hpp"

namespace ensc {

/// A pandas DataFrame, as to_hdf() writes it by default: columns of one type share a block.
class Frame {
 public:
  /// In either of pandas' formats.
  static bool is_frame(const h5::Object& object) {
    return object.text_attribute("pandas_type").starts_with("frame");
  }

  /// Refuses the table format, and columns with several levels.
  explicit Frame(const h5::Object& group);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] bool has_column(const std::string& name) const;
  /// Reads a column as known labels. It is then no feature.
  Truth take_labels(const std::string& name);
  /// Of the numeric columns, in the frame's order.
  [[nodiscard]] std::vector<std::string> feature_names() const;
  /// Rows by numeric columns.
  [[nodiscard]] std::unique_ptr<Array> values() const;

  struct Column {
    std::string name;
    h5::Object block;
    Index place;  ///< in the block
    bool is_feature;
  };

 private:
  std::vector<Column> columns_;
  Index rows_ = 0;
};

}  // namespace ensc
