#pragma once

#include <string>

#include "core/bytes.hpp"

namespace ensc {

/// Keeps finished work for a later run. Records belong to named stages. This base class keeps nothing.
class Journal {
 public:
  virtual ~Journal() = default;

  [[nodiscard]] virtual bool keeps_records() const { return false; }
  /// Collective. Ties the journal to a job's data and settings, and refuses the records of any other.
  virtual void open(const std::string& /*job*/) {}
  /// This rank's share of the intact records of a stage. The same work may have been recorded twice.
  virtual std::vector<Bytes> load(const std::string& /*stage*/) { return {}; }
  virtual void save(const std::string& /*stage*/, const Bytes& /*record*/) {}
};

}  // namespace ensc
