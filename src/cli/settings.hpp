#pragma once

#include <boost/algorithm/string/predicate.hpp>
#include <set>

#include "ensc/options.hpp"
#include "io/input/input.hpp"
#include "points/source/generate.hpp"

namespace ensc::cli {

/// Everything that a command line and its configuration file ask for.
struct Settings {
  std::string command;
  std::set<std::string> given;  ///< the options that the user set, with underscores

  InputRequest input;
  std::string output;
  std::string labels_out;
  std::string result;  ///< an earlier one: --model, --coefficients, or what `labels` or `evaluate` reads
  std::string targets;
  std::string config;

  ClusterOptions options;  ///< `solve`, `labels` and `predict` use their part of it
  RegressOptions regress;
  GenerateOptions generate;
  bool theory = false;
  bool json = false;

  int threads = 0;
  std::string checkpoint;
  double time_limit = 0;
  bool dry_run = false;
  bool force = false;
  bool quiet = false;

  std::vector<std::string> warnings;  ///< about options that have no effect

  [[nodiscard]] bool prints_labels() const { return labels_out == "-"; }
  [[nodiscard]] bool writes_table() const { return boost::algorithm::iends_with(labels_out, ".csv"); }
};

}  // namespace ensc::cli
