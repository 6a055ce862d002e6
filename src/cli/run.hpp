#pragma once

#include "cli/console.hpp"
#include "cli/settings.hpp"
#include "io/checkpoint.hpp"
#include "io/output_path.hpp"
#include "job/job.hpp"
#include "results/result_file.hpp"

namespace ensc::cli {

/// One run of a command: its ranks, its voice, and the files that it writes. All calls are collective.
class Run {
 public:
  Run(const Settings& asked, const Stopwatch& since_start);

  const Settings& settings;
  Console console;
  Communicator comm;

  /// Opens an input, and logs how it is read.
  Input open(const InputRequest& request);

  /// Checks the outputs and opens the checkpoint, before the long work.
  Job& begin();

  /// Records where the data came from and how the job ran.
  void add_provenance(Layout& layout, const Input& input);
  /// Makes the outputs appear, then removes the checkpoint.
  void publish(Layout& layout, const Assignment& assignment = {});

  /// The error to report for a stop on request: status 75 only if a new run would start further on.
  [[nodiscard]] Error explain_stop() const;

  [[nodiscard]] double seconds() const { return since_start_.seconds(); }
  [[nodiscard]] double write_seconds() const { return write_seconds_; }

 private:
  void compare_copies(const PointSource& source);
  void add_files(Layout& layout, const Input& input) const;
  [[nodiscard]] bool out_of_time() const { return settings.time_limit > 0 && seconds() > settings.time_limit; }

  const Stopwatch& since_start_;
  Journal no_journal_;
  std::optional<Checkpoint> checkpoint_;
  std::optional<OutputPath> output_;
  std::optional<OutputPath> labels_out_;
  std::optional<Job> job_;
  std::vector<std::string> point_names_;  // on rank 0
  double write_seconds_ = 0;
};

}  // namespace ensc::cli
