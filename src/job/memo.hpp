#pragma once

#include <map>

#include "job/job.hpp"

namespace ensc {

/// Results that all ranks share, kept in the journal so that a resumed job need not compute them again.
class Memo {
 public:
  /// Collective, like the other calls.
  explicit Memo(Job& job);

  /// What an earlier run saved under the key. Each is given out once.
  std::optional<Bytes> recall(const std::string& key);
  void save(const std::string& key, const Bytes& value);

 private:
  Job& job_;
  std::map<std::string, Bytes> known_;
};

}  // namespace ensc
