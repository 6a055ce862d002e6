#pragma once

#include <string>

#include "ensc/types.hpp"

namespace ensc {

/// Keeps finished work, so that a later run of the same job need not repeat it. Records belong to named stages.
/// ensc/files.hpp has one that keeps them in a folder.
class Journal {
 public:
  virtual ~Journal() = default;
  /// Collective. Ties the journal to a job, and refuses the records of any other. The key's first line identifies
  /// the data, and its second the settings.
  virtual void open(const std::string& key) = 0;
  /// This rank's share of the intact records of a stage. The same work may have been recorded twice.
  virtual std::vector<Bytes> load(const std::string& stage) = 0;
  virtual void save(const std::string& stage, const Bytes& record) = 0;
  /// Collective. Removes the job's records. Call it once the result is safe.
  virtual void remove() = 0;
};

}  // namespace ensc
