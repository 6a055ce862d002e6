#include "job/memo.hpp"

namespace ensc {
namespace {

const char* const kCandidateStage = "candidates";

}  // namespace

Memo::Memo(Job& job) : job_(job) {
  Bytes own;
  job.comm.together([&] {
    for (const Bytes& record : job.journal.load(kCandidateStage)) put(own, record);
  });
  const Bytes all = job.comm.gather(own);
  for (ByteReader records(all); !records.empty();) {
    const Bytes record = records.take_vector<std::byte>();
    ByteReader reader(record);
    const auto key = reader.take_vector<char>();
    known_[{key.begin(), key.end()}] = reader.take_vector<double>();
  }
}

const std::vector<double>& Memo::recall(const std::string& key,
                                        const std::function<std::vector<double>()>& compute) {
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  std::vector<double> values = compute();
  job_.comm.broadcast(values);  // ranks act on them, so they must agree to the bit
  job_.comm.together([&] {
    if (!job_.comm.is_root()) return;
    Bytes record;
    put(record, std::vector(key.begin(), key.end()));
    put(record, values);
    job_.journal.save(kCandidateStage, record);
  });
  return known_[key] = std::move(values);
}

}  // namespace ensc
