#pragma once

#include "ensc/results.hpp"

namespace ensc {

/// A result's arrays and attributes by name, in a file or in Python. Anything missing or malformed is refused.
class ResultStore {
 public:
  virtual ~ResultStore() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual bool has(const std::string& path) const = 0;
  /// Empty if absent.
  [[nodiscard]] virtual std::vector<double> numbers(const std::string& path, const char* attribute) const = 0;
  /// An attribute of the root. Empty if absent.
  [[nodiscard]] virtual std::string text(const char* attribute) const = 0;
  /// A vector is one column.
  [[nodiscard]] virtual Matrix values(const std::string& path) const = 0;
  [[nodiscard]] virtual std::vector<std::string> strings(const std::string& path) const = 0;
  /// The rows of a dense or sparse matrix.
  [[nodiscard]] virtual std::unique_ptr<PointSource> rows(const std::string& path) const = 0;

  /// A dataset as a flat list. It must be finite unless T is double.
  template <class T>
  [[nodiscard]] std::vector<T> list(const std::string& path) const {
    const Matrix all = std::is_same_v<T, double> ? values(path) : finite(path).cwiseMax(-2e9).cwiseMin(2e9).eval();
    return {all.data(), all.data() + all.size()};
  }
  [[nodiscard]] Matrix finite(const std::string& path) const;
  [[noreturn]] void malformed(std::string_view fault) const;
  [[nodiscard]] double number(const char* attribute, const std::string& path = "/") const;
};

/// The options of the solve in a result of `cluster` or `solve`.
SolveOptions read_solve_options(const ResultStore& result);
Preprocessing read_preprocessing(const ResultStore& result);
FittedModel read_fitted_model(const ResultStore& result);

}  // namespace ensc
