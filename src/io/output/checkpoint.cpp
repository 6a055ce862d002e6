#include "io/output/checkpoint.hpp"

#include <libdeflate.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <fstream>
#include <random>
#include <sstream>
#include <thread>

#include "results/format1.hpp"

namespace ensc {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kManifest = "ensc-checkpoint.txt";
constexpr std::string_view kLock = "ensc-checkpoint.lock";
constexpr std::string_view kRecordSuffix = ".records";
constexpr std::string_view kMarker =
    "\x89"
    "ENSCREC";

struct RecordHeader {
  std::uint64_t length;
  std::uint64_t checksum;
};

std::uint32_t checksum_of(std::span<const std::byte> bytes) {
  return libdeflate_crc32(0, bytes.data(), bytes.size());
}
std::uint32_t checksum_of(std::string_view text) { return checksum_of(std::as_bytes(std::span(text))); }

std::string read_file(const fs::path& path) {
  std::string bytes(fs::file_size(path), '\0');
  std::ifstream stream(path, std::ios::binary);
  if (!stream) refuse("cannot read the checkpoint file {}: {}", path.string(), std::strerror(errno));
  bytes.resize(stream.read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

std::string line_of(const std::string& text, int number) {
  std::istringstream lines(text);
  std::string line;
  for (int i = 0; i <= number; ++i) std::getline(lines, line);
  return line;
}

[[noreturn]] void fail_to_write(const fs::path& folder) {
  fail("cannot write to the checkpoint folder {}: {}; free some space and run the same command to resume",
       folder.string(), std::strerror(errno));
}

}  // namespace

Bytes frame_record(const Bytes& payload) {
  const auto marker = std::as_bytes(std::span(kMarker));
  Bytes record(marker.begin(), marker.end());
  put(record, RecordHeader{payload.size(), checksum_of(payload)});
  record.insert(record.end(), payload.begin(), payload.end());
  return record;
}

std::vector<Bytes> intact_records(std::span<const std::byte> file) {
  std::vector<Bytes> records;
  while (true) {
    const auto marker = std::as_bytes(std::span(kMarker));
    const std::size_t at = std::search(file.begin(), file.end(), marker.begin(), marker.end()) - file.begin();
    file = file.subspan(std::min(at + marker.size(), file.size()));
    if (file.size() < sizeof(RecordHeader)) return records;
    const auto header = ByteReader(file).take<RecordHeader>();
    const auto rest = file.subspan(sizeof header);
    if (header.length > rest.size() || checksum_of(rest.first(header.length)) != header.checksum) continue;
    records.emplace_back(rest.data(), rest.data() + header.length);
    file = rest.subspan(header.length);
  }
}

Checkpoint::Checkpoint(MPI_Comm comm, fs::path folder) : comm_(comm, {1, {}, {}, {}}), folder_(std::move(folder)) {
  comm_.together([&] {
    if (comm_.is_root()) lock();
  });
}

void Checkpoint::lock() {
  std::error_code error;
  made_folder_ = fs::create_directories(folder_, error);
  // A killed job's ranks take a moment to die, so ask for a little while.
  for (int attempt = 0; attempt < 20; ++attempt) {
    Descriptor file(folder_ / kLock, O_RDWR | O_CREAT, DEFFILEMODE);
    if (!file)
      refuse("cannot use {} for checkpoints: {}; give a writable folder", folder_.string(),
             error ? error.message() : std::strerror(errno));
    const bool taken = flock(file.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    struct stat status {};
    if (!taken && fstat(file.number(), &status) == 0 &&
        status.st_nlink > 0) {  // its last holder may have removed it
      lock_ = std::move(file);
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  refuse("another running job uses the checkpoint folder {}; wait for it, or give each job its own folder",
         folder_.string());
}

Checkpoint::~Checkpoint() {
  if (!lock_) return;
  unlink((folder_ / kLock).c_str());
  lock_ = {};
  if (made_folder_) rmdir(folder_.c_str());  // only if it is empty
}

void Checkpoint::open(const std::string& key) {
  const auto manifest_of = [](const std::string& job) {
    return fmt::format("ensc checkpoint format {}\n{}\n", kCheckpointFormat, job);
  };
  const auto prefix_for = [](const std::string& manifest) {
    return fmt::format("ensc-{:08x}-", checksum_of(manifest));
  };
  comm_.together([&] {
    if (!comm_.is_root()) return;
    const std::string manifest = manifest_of(key);
    const std::string stored = fs::exists(folder_ / kManifest) ? read_file(folder_ / kManifest) : "";
    const std::optional<std::string> earlier_key = format1::journal_key_in(stored);
    const std::string found = earlier_key ? manifest_of(*earlier_key) : stored;
    job_prefix_ = prefix_for(found == manifest ? stored : manifest);
    if (found == manifest) return;
    // The names of the record files vouch for them, if only the manifest was damaged or cut short.
    if (!manifest.starts_with(found) && files_starting(job_prefix_).empty()) {
      const std::string cause =
          line_of(found, 0) != line_of(manifest, 0) ? "has another format"
          : line_of(found, 1) != line_of(manifest, 1)
              ? "comes from other data"
              : fmt::format("has other settings ({}) than this job ({})", line_of(found, 2), line_of(manifest, 2));
      refuse("the checkpoint in {} {}; run the original command, or give another folder", folder_.string(), cause);
    }
    const Descriptor file(folder_ / kManifest, O_WRONLY | O_CREAT | O_TRUNC);
    if (!file || !file.write_all(std::as_bytes(std::span(manifest))) || !file.sync()) fail_to_write(folder_);
  });
  comm_.broadcast(job_prefix_);
}

std::vector<fs::path> Checkpoint::files_starting(const std::string& prefix) const {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const fs::path& path = entry.path();
    if (path.filename().string().starts_with(prefix) && path.extension() == kRecordSuffix) files.push_back(path);
  }
  return files;
}

std::string Checkpoint::prefix_of(const std::string& stage) const {
  return fmt::format("{}{:08x}-", job_prefix_, checksum_of(stage));
}

std::vector<Bytes> Checkpoint::load(const std::string& stage) {
  std::vector<Bytes> records;
  for (const fs::path& path : files_starting(prefix_of(stage))) {
    if (static_cast<int>(checksum_of(path.filename().string()) % comm_.size()) != comm_.rank()) continue;
    const std::string bytes = read_file(path);
    std::ranges::move(intact_records(std::as_bytes(std::span(bytes))), std::back_inserter(records));
  }
  return records;
}

void Checkpoint::save(const std::string& stage, const Bytes& record) {
  if (!file_ || stage != stage_) {
    stage_ = stage;
    const std::string name =
        fmt::format("{}{}-{:08x}{}", prefix_of(stage), comm_.rank(), std::random_device()(), kRecordSuffix);
    file_ = Descriptor(folder_ / name, O_WRONLY | O_CREAT | O_EXCL);
  }
  // Synced, so that the record outlives its node too. The solver's threads do not wait for it.
  if (!file_ || !file_.write_all(frame_record(record)) || !file_.sync()) fail_to_write(folder_);
  saved_ = true;
}

void Checkpoint::remove() {
  file_ = {};
  (void)comm_.total(0);  // all files are closed
  if (!comm_.is_root() || job_prefix_.empty()) return;
  for (const fs::path& path : files_starting(job_prefix_)) unlink(path.c_str());
  unlink((folder_ / kManifest).c_str());
}

}  // namespace ensc
