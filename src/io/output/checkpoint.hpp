#pragma once

#include <filesystem>

#include "ensc/journal.hpp"
#include "io/hdf5/descriptor.hpp"
#include "parallel/communicator.hpp"

namespace ensc {

constexpr int kCheckpointFormat = 2;

/// A record as it is stored: a marker, the length, a CRC-32, then the payload.
Bytes frame_record(const Bytes& payload);
/// The payloads of the intact records in a file's bytes. Torn and damaged ones are skipped.
std::vector<Bytes> intact_records(std::span<const std::byte> file);

/// A journal in a folder: a manifest that names the job, and append-only record files.
///
/// Each rank of each run appends to files of its own, so even where locks do not work, no file has two writers.
/// File names carry a hash of the manifest, so no job reads another's records.
class Checkpoint final : public Journal {
 public:
  /// Collective. Creates and locks the folder, or refuses one that a live job holds.
  Checkpoint(MPI_Comm comm, std::filesystem::path folder);
  ~Checkpoint() override;
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;

  void open(const std::string& key) override;
  std::vector<Bytes> load(const std::string& stage) override;
  void save(const std::string& stage, const Bytes& record) override;

  /// Collective. Whether this run has added a record on any rank.
  [[nodiscard]] bool saved_progress() const { return comm_.total(saved_ ? 1 : 0) > 0; }
  /// Collective. Removes this job's files, and nothing else.
  void remove() override;

 private:
  void lock();
  [[nodiscard]] std::vector<std::filesystem::path> files_starting(const std::string& prefix) const;
  [[nodiscard]] std::string prefix_of(const std::string& stage) const;

  Communicator comm_;
  std::filesystem::path folder_;
  bool made_folder_ = false;
  Descriptor lock_;
  std::string job_prefix_;
  std::string stage_;  // the stage that file_ holds
  Descriptor file_;
  bool saved_ = false;
};

}  // namespace ensc
