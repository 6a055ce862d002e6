#pragma once

#include <filesystem>
#include <vector>

#include "parallel/communicator.hpp"

namespace ensc {

/// A file that is written under a temporary name, and appears whole or not at all. Rank 0 manages the names.
class OutputPath {
 public:
  struct Rules {
    bool force = false;  ///< may replace an existing file
                         /// Never replaced, and no one may read the output who cannot read these.
    std::vector<std::string> inputs;
    /// Names the temporary file. A job that resumes with the same token reuses what a killed run left.
    std::uint64_t token = 0;
    bool is_private = false;  ///< only its owner may read it
  };

  /// Collective. Refuses a path that could not be written at the end of the job, and leaves nothing behind.
  OutputPath(const Communicator& comm, const std::string& path, const Rules& rules);
  ~OutputPath();
  OutputPath(const OutputPath&) = delete;
  OutputPath& operator=(const OutputPath&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& temporary() const { return temporary_; }

  /// Rank 0 only. Makes the temporary file afresh. Until publish(), only its owner may read it.
  void create() const;
  /// Rank 0 only. Takes disk space for it.
  void reserve(Index bytes) const;
  /// Rank 0 only. Writes the temporary file.
  void write_text(std::string_view text) const;
  /// Rank 0 only. Flushes the temporary file to disk, and gives it its name.
  void publish();

 private:
  void choose_mode(const std::vector<std::string>& inputs);

  std::string name_;
  std::filesystem::path final_;
  std::string temporary_;
  mode_t mode_ = 0;
  gid_t group_ = 0;
  bool force_;
  bool owns_temporary_;
};

}  // namespace ensc
