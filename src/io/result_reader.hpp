#pragma once

#include "comm/communicator.hpp"
#include "core/fitted_model.hpp"
#include "core/truth.hpp"
#include "ensc/results.hpp"
#include "io/h5.hpp"
#include "io/input.hpp"

namespace ensc {

/// A result file, opened by each rank for itself. Anything missing or malformed is refused.
class ResultReader {
 public:
  explicit ResultReader(const std::string& file);
  static bool is_result(const h5::Object& root) {
    return root.has_attribute("format_version") && root.has_attribute("ensc_version");
  }

  [[nodiscard]] const h5::Object& root() const { return root_; }
  [[nodiscard]] bool has(const std::string& path) const { return root_.find(path).has_value(); }

  /// Fills what a request leaves open with how this result read its input.
  void complete(InputRequest& request) const;
  [[nodiscard]] Preprocessing preprocessing() const;
  /// Those of self-expression, with this rank's share of the rows.
  [[nodiscard]] Coefficients coefficients(const Communicator& comm) const;
  /// Some rows of a square CSR group.
  [[nodiscard]] SparseRows sparse_rows(const std::string& path, Index size, Range rows) const;
  [[nodiscard]] FittedModel fitted_model() const;
  [[nodiscard]] std::optional<std::uint64_t> input_identity() const;
  [[nodiscard]] Id clusters() const { return static_cast<Id>(number(root_, "clusters")); }
  [[nodiscard]] std::vector<Id> labels() const;
  /// The known labels of so many points, if the job was given any.
  [[nodiscard]] std::optional<Truth> truth(Index points) const;
  /// The root attributes, as text.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> attributes() const;

 private:
  [[nodiscard]] Model model() const;
  [[nodiscard]] Subspaces subspaces() const;
  [[noreturn]] void malformed(std::string_view fault) const;
  [[nodiscard]] double number(const h5::Object& holder, const char* name) const;
  [[nodiscard]] Matrix matrix(const std::string& path) const;

  h5::Object root_;
};

}  // namespace ensc
