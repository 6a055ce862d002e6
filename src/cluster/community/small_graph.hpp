#pragma once

#include <utility>

#include "ensc/types.hpp"

namespace ensc {

/// A symmetric graph that one thread holds whole. A vertex may stand for many points.
struct SmallGraph {
  SparseRows weights;           ///< between different vertices, in no order
  std::vector<double> volumes;  ///< each vertex's weights, plus those inside it

  [[nodiscard]] Index vertices() const { return std::ssize(volumes); }
  [[nodiscard]] double volume() const;
  /// With a vertex for each label from 0 to count - 1. Vertices labelled -1 are left out.
  [[nodiscard]] SmallGraph contracted(std::span<const Id> labels, Index count) const;
};

/// Numbers the labels from 0 in order of appearance, leaving -1 alone. Returns how many there are.
Index renumber(std::span<Id> labels);

/// The sums for the labels from 0 to count - 1.
std::vector<double> add_by_label(std::span<const double> values, std::span<const Id> labels, Index count);

/// Adds up weights by label, for one vertex at a time.
class WeightsByLabel {
 public:
  explicit WeightsByLabel(Index labels) : weights_(labels), met_(labels + 1) {}

  /// The weight must be positive.
  void add(Id label, double weight) {
    met_[count_] = label;
    count_ += weights_[label] == 0 ? 1 : 0;
    weights_[label] += weight;
  }
  [[nodiscard]] double operator[](Id label) const { return weights_[label]; }
  /// In order of appearance.
  [[nodiscard]] std::span<const Id> labels() const { return std::span(met_).first(count_); }
  void clear() {
    for (const Id label : labels()) weights_[label] = 0;
    count_ = 0;
  }

 private:
  std::vector<double> weights_;
  std::vector<Id> met_;
  Index count_ = 0;
};

}  // namespace ensc
