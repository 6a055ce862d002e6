#pragma once

#include "cli/console.hpp"
#include "cli/settings.hpp"
#include "ensc/ensc.hpp"
#include "io/output/checkpoint.hpp"
#include "io/output/output_path.hpp"
#include "results/result_file.hpp"

namespace ensc::cli {

/// One run of a command: its ranks, its voice, and the files that it writes. All calls are collective.
class Run {
 public:
  Run(const Settings& asked, const Stopwatch& since_start);

  const Settings& settings;
  Console console;
  RunOptions options;  ///< for the library; begin() adds the journal
  Communicator comm;

  /// Opens an input, and logs how it is read.
  Input open(const InputRequest& request);
  /// Checks the outputs and opens the checkpoint, before the long work.
  void begin();
  /// Makes the outputs appear, then removes the checkpoint.
  void publish(Layout& layout, const Input* input = nullptr, const Assignment& assignment = {});
  /// Writes or prints the labels, if asked, and makes the outputs appear. Only rank 0 needs names and labels.
  void publish_labels(std::span<const std::string> names, const Assignment& assignment);

  /// The error to report for a stop on request: status 75 only if a new run would start further on.
  [[nodiscard]] Error explain_stop() const;

  [[nodiscard]] double seconds() const { return since_start_.seconds(); }
  [[nodiscard]] double write_seconds() const { return write_seconds_; }

 private:
  [[nodiscard]] bool out_of_time() const { return settings.time_limit > 0 && seconds() > settings.time_limit; }

  const Stopwatch& since_start_;

  std::optional<Checkpoint> checkpoint_;
  std::optional<OutputPath> output_;
  std::optional<OutputPath> labels_out_;
  double write_seconds_ = 0;
};

}  // namespace ensc::cli
