#pragma once

#include "ensc/evaluation.hpp"
#include "ensc/results.hpp"
#include "io/hdf5/h5.hpp"
#include "io/input/input.hpp"
#include "parallel/communicator.hpp"
#include "results/stored_model.hpp"

namespace ensc {

/// A result file, opened by each rank for itself. Anything missing or malformed is refused.
class ResultReader final : public ResultStore {
 public:
  explicit ResultReader(const std::string& file, const OpenedFiles& opened = {});
  static bool is_result(const h5::Object& root) {
    return root.has_attribute("format_version") && root.has_attribute("ensc_version");
  }

  [[nodiscard]] const h5::Object& root() const { return root_; }
  [[nodiscard]] std::string name() const override { return root_.file(); }
  [[nodiscard]] bool has(const std::string& path) const override { return root_.find(path).has_value(); }
  [[nodiscard]] std::vector<double> numbers(const std::string& path, const char* attribute) const override {
    return root_.at(path).number_attribute(attribute);
  }
  [[nodiscard]] std::string text(const char* attribute) const override { return root_.text_attribute(attribute); }
  [[nodiscard]] Matrix values(const std::string& path) const override;
  [[nodiscard]] std::vector<std::string> strings(const std::string& path) const override {
    return root_.at(path).read_strings();
  }
  [[nodiscard]] std::unique_ptr<PointSource> rows(const std::string& path) const override;

  /// Fills what a request leaves open with how this result read its input.
  void complete(InputRequest& request) const;
  /// The part of that which also holds for other files: what their numbers and their kinds of feature mean.
  void lend_conventions(InputRequest& request) const;
  /// Those of self-expression, with this rank's share of the rows.
  [[nodiscard]] Coefficients coefficients(const Communicator& comm) const;
  /// Some rows of a square CSR group.
  [[nodiscard]] SparseRows sparse_rows(const std::string& path, Index size, Range rows) const;
  [[nodiscard]] std::optional<std::uint64_t> input_identity() const;
  [[nodiscard]] Id clusters() const { return static_cast<Id>(number("clusters")); }
  [[nodiscard]] std::vector<Id> labels() const;
  /// The known labels of so many points, if the job was given any.
  [[nodiscard]] std::optional<Truth> truth(Index points) const;
  /// The root attributes, as text.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> attributes() const;

 private:
  h5::Object root_;
};

}  // namespace ensc
