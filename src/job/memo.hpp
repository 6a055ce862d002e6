#pragma once

#include <map>

#include "job/job.hpp"

namespace ensc {

/// Small results that all ranks share, kept in the journal so that a resumed job need not compute them again.
class Memo {
 public:
  /// Collective, like recall().
  explicit Memo(Job& job);

  const std::vector<double>& recall(const std::string& key, const std::function<std::vector<double>()>& compute);

 private:
  Job& job_;
  std::map<std::string, std::vector<double>> known_;
};

}  // namespace ensc
