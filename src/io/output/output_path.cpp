#include "io/output/output_path.hpp"

#include <random>

#include "base/scope_exit.hpp"
#include "io/hdf5/descriptor.hpp"
#include "io/output/permissions.hpp"

namespace ensc {

namespace fs = std::filesystem;

namespace {

/// As when a container is given a single file.
bool is_mount_point(const fs::path& path) {
  struct statx status {};
  return statx(AT_FDCWD, path.c_str(), 0, 0, &status) == 0 && (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

}  // namespace

OutputPath::OutputPath(const Communicator& comm, const std::string& path, const Rules& rules)
    : name_(path), force_(rules.force), owns_temporary_(comm.is_root()) {
  comm.together([&] {
    if (!comm.is_root()) return;
    std::error_code ignored;
    for (const std::string& input : rules.inputs) {
      if (fs::equivalent(path, input, ignored))
        refuse("the output {} is an input of this job; choose another name", path);
    }
    const auto status = fs::status(path, ignored);
    if (fs::path(path).filename().empty() || (exists(status) && !is_regular_file(status)))
      refuse("the output '{}' is not the name of a regular file; give one", path);
    if (!force_ && exists(fs::symlink_status(path, ignored)))
      refuse("{} exists; choose another name, or replace it with --force", path);
    if (ignored == std::errc::filename_too_long) refuse("cannot write {}: {}", path, ignored.message());
    final_ = exists(status) ? fs::canonical(path) : fs::absolute(path);  // a link stays, and its target is replaced
    const std::uint64_t token = rules.token != 0 ? rules.token ^ std::hash<std::string>()(final_)
                                                 : std::random_device()() * 0x100000001ULL + getpid();
    temporary_ = final_.parent_path() / fmt::format(".ensc-{:016x}.tmp", token);
    choose_mode(rules.inputs);
    if (rules.is_private) mode_ &= S_IRWXU;
  });
  comm.broadcast(temporary_);
  const ScopeExit remover([&] {
    if (comm.is_root()) unlink(temporary_.c_str());
  });
  comm.together([&] {
    if (!Descriptor(temporary_, O_WRONLY))
      refuse("rank {} cannot write {}: {}; choose a folder that all nodes share", comm.rank(), path,
             std::strerror(errno));
  });
}

/// An empty trial file shows what the umask and the folder give a new one.
void OutputPath::choose_mode(const std::vector<std::string>& inputs) {
  unlink(temporary_.c_str());  // a killed run may have left it
  const Descriptor trial(temporary_, O_WRONLY | O_CREAT | O_EXCL, DEFFILEMODE);
  struct stat fresh {};
  if (!trial || fstat(trial.number(), &fresh) != 0)
    refuse("cannot write {}: {}; choose a folder that exists and is writable", name_, std::strerror(errno));
  if (struct stat old{}; stat(final_.c_str(), &old) == 0) {
    struct stat folder {};
    stat(final_.parent_path().c_str(), &folder);
    const uid_t user = geteuid();
    if (((folder.st_mode & S_ISVTX) != 0 && user != 0 && user != old.st_uid && user != folder.st_uid) ||
        is_mount_point(final_))
      refuse("{} belongs to someone else or is a mount point, so it cannot be replaced; choose another name",
             name_);
    const bool keeps_group = fchown(trial.number(), -1, old.st_gid) == 0;
    fresh.st_mode = keeps_group ? old.st_mode : old.st_mode & ~S_IRWXG;
    if (keeps_group) fresh.st_gid = old.st_gid;
  }
  group_ = fresh.st_gid;
  mode_ = no_more_readable_than(inputs, fresh.st_mode & ACCESSPERMS, group_);
}

void OutputPath::create() const {
  unlink(temporary_.c_str());
  if (!Descriptor(temporary_, O_WRONLY | O_CREAT | O_EXCL))
    fail("cannot write {}: {}", name_, std::strerror(errno));
}

OutputPath::~OutputPath() {
  if (owns_temporary_) unlink(temporary_.c_str());
}

void OutputPath::reserve(Index bytes) const {
  const Descriptor file(temporary_, O_RDWR);
  int error = file ? EINTR : errno;
  while (error == EINTR) error = posix_fallocate(file.number(), 0, bytes);
  if (error != 0 && error != EOPNOTSUPP)
    fail("cannot write {} ({} MB): {}; free some space, or choose another folder", name_, bytes / 1'000'000 + 1,
         std::strerror(error));
}

void OutputPath::write_text(std::string_view text) const {
  create();
  const Descriptor file(temporary_, O_WRONLY);
  if (!file || !file.write_all(std::as_bytes(std::span(text))))
    fail("cannot write {}: {}; free some space, or choose another folder", name_, std::strerror(errno));
}

void OutputPath::publish() {
  const Descriptor file(temporary_, O_WRONLY);
  if (!file || !file.sync()) fail("cannot write {}: {}", name_, std::strerror(errno));
  // Some file systems have no groups or modes, which is no reason to lose the result.
  fchmod(file.number(), fchown(file.number(), -1, group_) == 0 ? mode_ : mode_ & ~S_IRWXG);
  // Unlike a rename, a link never replaces a file. Where there are no links, look first.
  if (!force_ && link(temporary_.c_str(), final_.c_str()) == 0) {
    unlink(temporary_.c_str());
    return;
  }
  if (!force_ && fs::exists(final_)) {
    owns_temporary_ = false;
    fail("{} appeared while the job ran, and was not replaced; this job's output is in {}", name_, temporary_);
  }
  if (rename(temporary_.c_str(), final_.c_str()) == 0) return;
  owns_temporary_ = false;
  fail("cannot write {}: {}; this job's output is in {}", name_, std::strerror(errno), temporary_);
}

}  // namespace ensc
