#include "cli/options.hpp"

#include <fmt/ranges.h>

#include <boost/program_options/value_semantic.hpp>

#include "base/fail.hpp"
#include "cli/advice.hpp"

namespace ensc::cli {
namespace {

namespace po = boost::program_options;
constexpr unsigned kWidth = 100;

/// Builds one group of options.
class Group {
 public:
  explicit Group(const std::string& title) : group_(title, kWidth, kWidth - 36) {}
  operator OptionGroup() const { return group_; }  // NOLINT(google-explicit-constructor)

  Group& custom(const char* name, const std::string& value, const std::string& help,
                const std::function<void(const std::string&)>& store) {
    group_.add_options()(name, po::value<std::string>()->value_name(value)->notifier(store), help.c_str());
    return *this;
  }
  Group& text(const char* name, const char* value, std::string& target, const char* help) {
    return custom(name, value, help, [&target, name](const std::string& text) {
      if (text.empty()) refuse("--{} cannot be empty", long_name(name));
      target = text;
    });
  }
  Group& flag(const char* name, bool& target, const char* help) {
    group_.add_options()(name, po::bool_switch(&target), help);
    return *this;
  }
  /// One of the library's options, or another that is described like them.
  Group& option(const Option& row) {
    const Member& member = row.member;
    const std::string name = row.name == "clusters" ? "clusters,k" : flag_of(row.name);
    const bool has_default = member.value() && member.text() != "0" && row.name != "p";
    const std::string help =
        with_flags(row.help) + (has_default ? fmt::format(" (default {})", member.text()) : "");
    if (member.is_flag()) {
      group_.add_options()(name.c_str(),
                           po::bool_switch()->notifier([row](bool on) { row.set(on ? "true" : "false"); }),
                           help.c_str());
      return *this;
    }
    const std::string value =
        member.words().empty() ? row.placeholder : fmt::format("{}", fmt::join(member.words(), "|"));
    return custom(name.c_str(), value, help, [row](const std::string& text) {
      if (text == "auto" && !row.placeholder.ends_with("|auto"))
        refuse("--{} cannot be auto; give {}", flag_of(row.name), row.member.wanted());
      if (!row.member.set(text))
        refuse("--{} cannot be '{}'; give {}", flag_of(row.name), text, row.member.wanted());
    });
  }

  Group& value(const char* name, const char* placeholder, Member member, const char* help) {
    return option({name, std::move(member), {}, placeholder, help});
  }

  Group& choice(const char* name, const Names& words, std::string& target, const char* help) {
    return custom(name, fmt::format("{}", fmt::join(words, "|")), help, [=, &target](const std::string& text) {
      if (std::ranges::count(words, text) == 0)
        refuse("--{} must be one of {}, not '{}'", name, fmt::join(words, ", "), text);
      target = text;
    });
  }

 private:
  static std::string_view long_name(std::string_view name) { return name.substr(0, name.find(',')); }

  OptionGroup group_;
};

OptionGroup input_options(Settings& s) {
  return Group("Input")
      .text("dataset", "PATH", s.input.dataset, "the matrix in the file (default: /X, /matrix, or the only one)")
      .choice("points", {"rows", "columns"}, s.input.points,
              "which axis holds the points, in the shape that h5ls prints (default: worked out, or refused if in "
              "doubt)")
      .text("feature-type", "KIND|all", s.input.feature_type,
            "which features to keep of a file with several kinds, as 10x names them (default: Gene Expression)");
}

OptionGroup cube_options(Settings& s) {
  return Group("Cubes").choice("cube", {"bands-last", "bands-first"}, s.input.cube,
                               "the points are the pixels of a 3-D dataset, in row-major order");
}

OptionGroup truth_options(Settings& s) {
  return Group("Known labels")
      .text(
          "truth", "PATH|FILE|FILE:PATH", s.input.truth,
          "labels in the input, or in an HDF5, .npy or text file; used only for scores and to tell the axes apart")
      .text("ignore-label", "V", s.input.ignored_label, "leave this value of --truth out of the scores");
}

OptionGroup output_options(Settings& s) {
  return Group("Output")
      .text("output,o", "FILE", s.output, "the HDF5 file to write")
      .flag("force", s.force, "replace an existing output");
}

OptionGroup label_options(Settings& s) {
  return Group("Labels as text")
      .text("labels-out", "FILE", s.labels_out,
            "also write the labels, one per line; FILE.csv adds names and confidence, and - prints them");
}

OptionGroup level_options(Settings& s) {
  return Group("Labels")
      .value("clusters", "N", s.options.clusters, "the level with so many clusters (default: the result's own)")
      .text("labels-out", "FILE", s.labels_out,
            "write them here instead; FILE.csv adds names, and confidence for the result's own labels")
      .flag("force", s.force, "replace an existing output");
}

OptionGroup reuse_options(Settings& s) {
  return Group("An earlier solve")
      .text("coefficients", "FILE", s.result, "reuse the solve in an earlier result for the same data");
}

OptionGroup dry_run_options(Settings& s) {
  return Group("Before a job")
      .flag("dry-run", s.dry_run, "print the memory per node and a time estimate, and write nothing");
}

OptionGroup predict_options(Settings& s) {
  return Group("Prediction").text("model", "FILE", s.result, "a result of ensc cluster");
}

OptionGroup target_options(Settings& s) {
  return Group("Targets").text("targets", "PATH", s.targets,
                               "the targets in the input file; --dataset holds the atoms");
}

OptionGroup evaluate_options(Settings& s) {
  return Group("Evaluation")
      .text("input", "FILE", s.input.file, "the file that the result was made from")
      .flag("theory", s.theory, "check each point against Lemma 3.1 and Theorem 3.3")
      .flag("json", s.json, "print JSON");
}

OptionGroup generate_options(Settings& s) {
  GenerateOptions& options = s.generate;
  return Group("Data")
      .value("kind", "", {options.kind, {"linear", "affine", "motion"}},
             "motion gives trajectories of rigid bodies, two features per frame")
      .value("subspaces", "K", options.subspaces, "how many")
      .value("dimension", "d", options.dimension, "of each subspace; motions have 3")
      .value("features", "D", options.features, "of each point")
      .value("size", "N", options.size, "points per subspace")
      .value("noise", "S", options.noise, "its length, for points of length 1")
      .value("seed", "S", options.seed, "(default 0)");
}

OptionGroup checkpoint_options(Settings& s) {
  return Group("Long jobs")
      .text("checkpoint", "DIR", s.checkpoint, "save progress here; the same command resumes")
      .value("time-limit", "SECONDS", s.time_limit, "stop after this long, as on SIGUSR1 or SIGTERM");
}

OptionGroup run_options(Settings& s) {
  return Group("Run")
      .value("threads", "N", s.threads, "per rank (default: its fair share of the allowed cores)")
      .text("config", "FILE", s.config, "read options from lines of name = value; the command line wins")
      .flag("quiet,q", s.quiet, "print only warnings and errors");
}

std::string* input_file(Settings& s) { return &s.input.file; }
std::string* result_file(Settings& s) { return &s.result; }
OptionTable no_table(Settings& /*settings*/) { return {}; }

}  // namespace

OptionGroup Command::options(Settings& settings) const {
  OptionGroup all(kWidth, kWidth - 36);
  std::vector<std::pair<std::string, Group>> headed;
  for (const Option& row : table(settings)) {
    if (headed.empty() || headed.back().first != row.group) headed.emplace_back(row.group, Group(row.group));
    headed.back().second.option(row);
  }
  for (const auto& [heading, group] : headed) all.add(group);
  for (const auto group : groups) all.add(group(settings));
  return all;
}

std::span<const Command> commands() {
  static const std::vector<Command> all{
      {"cluster",
       "INPUT... -k N|auto [-o OUT]",
       "cluster the points of HDF5 or NumPy files",
       "ensc cluster data.h5 -k 10\n"
       "mpirun -np 8 ensc cluster cells.h5ad -k auto --reduce 100 -o cells.h5\n"
       "ensc cluster data.h5 -k 10 --alpha 200 --affinity top:5 --eigenvectors 11 --truth labels -o fixed.h5\n"
       "ensc cluster data.h5 -k 12 --coefficients fixed.h5 -o twelve.h5",
       input_file,
       [](Settings& s) { return table_of(s.options); },
       {input_options, cube_options, truth_options, output_options, label_options, reuse_options, dry_run_options,
        checkpoint_options, run_options}},
      {"solve",
       "INPUT... [-o OUT]",
       "compute each point's coefficients over the others, without clustering",
       "mpirun -np 8 ensc solve data.h5 --alpha 200 --checkpoint saved -o solved.h5",
       input_file,
       [](Settings& s) { return table_of(static_cast<SolveOptions&>(s.options)); },
       {input_options, cube_options, truth_options, output_options, dry_run_options, checkpoint_options,
        run_options}},
      {"labels",
       "RESULT [-k N]",
       "print a result's labels, or those of a coarser or finer level",
       "ensc labels result.h5\n"
       "ensc labels result.h5 -k 2 --labels-out halves.csv",
       result_file,
       no_table,
       {level_options, run_options}},
      {"predict",
       "INPUT... --model RESULT -o OUT",
       "label new points by an earlier clustering",
       "ensc predict new.h5 --model result.h5 -o predicted.h5",
       input_file,
       [](Settings& s) { return OptionTable{option_named(table_of(s.options), "missing")}; },
       {predict_options, input_options, cube_options, truth_options, output_options, label_options, run_options}},
      {"regress",
       "INPUT --targets PATH -o OUT",
       "solve many targets against one dictionary",
       "ensc regress data.h5 --dataset A --targets B --alpha 50 -o codes.h5\n"
       "ensc regress data.h5 --dataset A --targets B --penalty lp --p 0 --nonzeros 8 -o omp.h5",
       input_file,
       [](Settings& s) { return table_of(s.regress); },
       {target_options, input_options, output_options, checkpoint_options, run_options}},
      {"evaluate",
       "RESULT --input INPUT... --truth PATH",
       "score a result against labels, and check the theory",
       "ensc evaluate result.h5 --input data.h5 --truth labels --theory --json",
       result_file,
       no_table,
       {evaluate_options, input_options, cube_options, truth_options, run_options}},
      {"generate",
       "-o OUT",
       "write a random union of subspaces as /X and /labels",
       "ensc generate --subspaces 20 --dimension 10 --features 128 --size 5000 --noise 0.2 -o data.h5",
       nullptr,
       no_table,
       {generate_options, output_options, run_options}},
      {"inspect",
       "FILE",
       "say what a file holds and how it would be read, or summarise a result",
       "ensc inspect cells.h5ad --dataset raw/X",
       input_file,
       no_table,
       {input_options, cube_options, truth_options, run_options}}};
  return all;
}

}  // namespace ensc::cli
