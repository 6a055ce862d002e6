#include "io/output_path.hpp"

#include <random>

#include "io/descriptor.hpp"

namespace ensc {

namespace fs = std::filesystem;

OutputPath::OutputPath(const Communicator& comm, const std::string& path, const Rules& rules)
    : name_(path), force_(rules.force), owns_temporary_(comm.is_root()) {
  comm.together([&] {
    if (!comm.is_root()) return;
    std::error_code ignored;
    for (const std::string& input : rules.protected_files) {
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
    if (!Descriptor(temporary_, O_WRONLY | O_CREAT))
      refuse("cannot write {}: {}; choose a folder that exists and is writable", path, std::strerror(errno));
  });
  comm.broadcast(temporary_);
  const std::shared_ptr<void> remover(nullptr, [&](void*) {
    if (comm.is_root()) unlink(temporary_.c_str());
  });
  comm.together([&] {
    if (!Descriptor(temporary_, O_WRONLY))
      refuse("rank {} cannot write {}: {}; choose a folder that all nodes share", comm.rank(), path,
             std::strerror(errno));
  });
}

OutputPath::~OutputPath() {
  if (owns_temporary_) unlink(temporary_.c_str());
}

void OutputPath::reserve(Index bytes) const {
  const Descriptor file(temporary_, O_RDWR | O_CREAT);
  int error = file ? EINTR : errno;
  while (error == EINTR) error = posix_fallocate(file.number(), 0, bytes);
  if (error != 0 && error != EOPNOTSUPP)
    fail("cannot write {} ({} MB): {}; free some space, or choose another folder", name_, bytes / 1'000'000 + 1,
         std::strerror(error));
}

void OutputPath::write_text(std::string_view text) const {
  const Descriptor file(temporary_, O_WRONLY | O_CREAT | O_TRUNC);
  if (!file || !file.write_all(std::as_bytes(std::span(text))))
    fail("cannot write {}: {}; free some space, or choose another folder", name_, std::strerror(errno));
}

void OutputPath::publish() {
  if (const Descriptor file(temporary_, O_WRONLY); !file || !file.sync())
    fail("cannot write {}: {}", name_, std::strerror(errno));
  // Unlike a rename, a link never replaces a file. Where there are no links, look first.
  if (!force_ && link(temporary_.c_str(), final_.c_str()) == 0) {
    unlink(temporary_.c_str());
    return;
  }
  if (!force_ && fs::exists(final_)) {
    owns_temporary_ = false;
    fail("{} appeared while the job ran, and was not replaced; this job's output is in {}", name_, temporary_);
  }
  if (rename(temporary_.c_str(), final_.c_str()) != 0) fail("cannot write {}: {}", name_, std::strerror(errno));
}

}  // namespace ensc
