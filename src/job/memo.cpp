#include "job/memo.hpp"

namespace ensc {
namespace {

const char* const kCandidateStage = "cuts";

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
    known_[{key.begin(), key.end()}] = reader.take_vector<std::byte>();
  }
}

std::optional<Bytes> Memo::recall(const std::string& key) {
  auto found = known_.extract(key);
  return found ? std::optional(std::move(found.mapped())) : std::nullopt;
}

void Memo::save(const std::string& key, const Bytes& value) {
  job_.comm.together([&] {
    if (!job_.comm.is_root() || !job_.journal.keeps_records()) return;
    Bytes record;
    put(record, std::vector(key.begin(), key.end()));
    put(record, value);
    job_.journal.save(kCandidateStage, record);
  });
}

}  // namespace ensc
