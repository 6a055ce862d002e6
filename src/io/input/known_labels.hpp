#pragma once

#include "ensc/evaluation.hpp"
#include "io/hdf5/h5.hpp"

namespace ensc {

/// Where `--truth` points: a dataset, or a text file.
class KnownLabels {
 public:
  /// A path in the input comes first, then FILE and FILE:PATH. Refuses if there is none.
  KnownLabels(const h5::Object& input, const std::string& name);

  [[nodiscard]] bool is_in_input() const { return is_in_input_; }
  /// One number for a vector, and two for a map.
  [[nodiscard]] const h5::Shape& shape() const { return shape_; }
  /// Refuses unless there are so many. `points` describes them for that message.
  [[nodiscard]] Truth read(Index count, const std::string& points) const;

 private:
  std::string name_;
  std::optional<h5::Object> object_;
  h5::Shape shape_;
  bool is_in_input_ = false;
};

/// Makes the points with this label unlabelled. Returns whether there were any.
bool ignore_label(Truth& truth, const std::string& label);

}  // namespace ensc
