#include "cli/options.hpp"

#include <fmt/ranges.h>

#include <boost/program_options/value_semantic.hpp>
#include <charconv>

#include "core/fail.hpp"
#include "core/model.hpp"

namespace ensc::cli {
namespace {

namespace po = boost::program_options;
constexpr unsigned kWidth = 100;

template <class T>
T parse_number(std::string_view option, std::string_view text) {
  T value{};
  const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    refuse("--{} needs {}, not '{}'", option,
           std::is_floating_point_v<T> ? "a number, such as 0.5"
           : std::is_signed_v<T>       ? "a whole number in range"
                                       : "a whole number of 0 or more",
           text);
  }
  return value;
}

/// Builds one group of options.
class Group {
 public:
  explicit Group(const char* title) : group_(title, kWidth, kWidth - 36) {}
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
  template <class T>
  requires std::is_arithmetic_v<T> Group& number(const char* name, const char* value, T& target,
                                                 const std::string& help) {
    return custom(name, value, target == 0 ? help : fmt::format("{} (default {})", help, target),
                  [&target, name](const std::string& text) { target = parse_number<T>(long_name(name), text); });
  }
  /// Stays unset for "auto", if `value` offers it.
  template <class T>
  Group& number(const char* name, std::string_view value, std::optional<T>& target, const char* help) {
    return custom(name, std::string(value), help, [&target, name, value](const std::string& text) {
      if (text != "auto" || !value.ends_with("|auto")) target = parse_number<T>(long_name(name), text);
    });
  }
  /// `store` gets the place of the chosen word.
  Group& choice(const char* name, const std::vector<std::string>& words, const char* help,
                const std::function<void(int, const std::string&)>& store) {
    return custom(name, fmt::format("{}", fmt::join(words, "|")), help, [=](const std::string& text) {
      const auto found = std::ranges::find(words, text);
      if (found == words.end()) refuse("--{} must be one of {}, not '{}'", name, fmt::join(words, ", "), text);
      store(static_cast<int>(found - words.begin()), text);
    });
  }

 private:
  static std::string_view long_name(std::string_view name) { return name.substr(0, name.find(',')); }
  OptionGroup group_;
};

template <class Enum>
auto into(Enum& target) {
  return [&target](int place, const std::string&) { target = static_cast<Enum>(place); };
}

OptionGroup input_options(Settings& s) {
  return Group("Input")
      .text("dataset", "PATH", s.input.dataset, "the matrix in the file (default: /X, /matrix, or the only one)")
      .choice("points", {"rows", "columns"},
              "which axis holds the points, in the shape that h5ls prints (default: worked out, or refused if in "
              "doubt)",
              [&s](int, const std::string& word) { s.input.points = word; })
      .text("feature-type", "KIND|all", s.input.feature_type,
            "which features to keep of a file with several kinds, as 10x names them (default: Gene Expression)");
}

OptionGroup cube_options(Settings& s) {
  return Group("Cubes").choice("cube", {"bands-last", "bands-first"},
                               "the points are the pixels of a 3-D dataset, in row-major order",
                               [&s](int, const std::string& word) { s.input.cube = word; });
}

OptionGroup truth_options(Settings& s) {
  return Group("Known labels")
      .text(
          "truth", "PATH|FILE|FILE:PATH", s.input.truth,
          "labels in the input, or in an HDF5, .npy or text file; used only for scores and to tell the axes apart")
      .text("ignore-label", "V", s.input.ignored_label, "leave this value of --truth out of the scores");
}

OptionGroup missing_options(Settings& s) {
  return Group("Missing values")
      .choice("missing", {"refuse", "skip"}, "skip leaves partly missing points unassigned (default refuse)",
              into(s.options.prepare.missing));
}

OptionGroup prepare_options(Settings& s) {
  PrepareOptions& options = s.options.prepare;
  return Group("Preparing the values")
      .number("smooth", "R", options.smooth,
              "average each pixel of a cube over the valid ones within R rows and columns")
      .choice("transform", {kTransformNames.begin(), kTransformNames.end()},
              "log-counts for cells, tfidf for text, standardize for features in different units (default none)",
              into(options.transform))
      .number("top-features", "N", options.top_features, "keep only the N most variable");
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

OptionGroup model_options(Settings& s) {
  Model& model = s.options.model;
  return Group("Model")
      .number("lambda", "L", model.lambda,
              "weight of l1 against l2, from 0 (LSR, ridge) to 1 (SSC, LASSO); cluster may raise the default")
      .number("alpha", "A|auto", model.alpha,
              "how closely to fit, above 1; higher gives more nonzeros (default: auto for cluster, 50 for solve)")
      .number("gamma", "G", model.gamma, "one weight of the fit for all points, in place of --alpha")
      .number("nonzeros", "K", model.nonzeros, "entries per row for OMP, and for clustering with --lambda 0");
}

OptionGroup self_expression_options(Settings& s) {
  return Group("Self-expression")
      .choice("method", {"elastic-net", "omp"}, "omp is orthogonal matching pursuit (default elastic-net)",
              into(s.options.model.method))
      .choice("search", {"exact", "local"}, "local is approximate, and takes linear time (default exact)",
              into(s.options.search))
      .flag("affine", s.options.affine, "the subspaces need not pass through the origin")
      .number("reduce", "D", s.options.reduce, "first project onto the top D uncentred principal axes")
      .number("seed", "S", s.options.seed, "of all random choices (default 0)")
      .flag("dry-run", s.dry_run, "print the memory per node and a time estimate, and write nothing");
}

OptionGroup solver_options(Settings& s) {
  SolverOptions& solver = s.options.model.solver;
  return Group("Solver (changes the speed, not the answer)")
      .number("first-active", "N", solver.first_active, "atoms in the first active set (default: by the dimension)")
      .number("active-limit", "N", solver.active_limit,
              "most atoms in an active set; grows when it leaves no room (default: by the support)")
      .choice("subsolver", {kSubsolverNames.begin(), kSubsolverNames.end()},
              "for ORGEN's small problem (default feature-sign)", into(solver.subsolver));
}

OptionGroup cluster_options(Settings& s) {
  ClusterOptions& options = s.options;
  return Group("Clustering")
      .number("clusters,k", "N|auto", options.clusters, "the number of clusters, or auto to estimate it")
      .number("max-clusters", "N", options.max_clusters, "the most that -k auto considers")
      .custom("affinity", "sym|top:K|knn:K|auto", "how coefficients become a graph (default auto)",
              [&](const std::string& text) {
                if (text != "auto") options.affinity = Affinity::parse(text);
              })
      .number("eigenvectors", "M|auto", options.eigenvectors,
              "use only the plain spectral step, with so many, at least k (default auto)")
      .number("restarts", "N", options.restarts, "of k-means")
      .text("coefficients", "FILE", s.result, "reuse the solve in an earlier result for the same data");
}

OptionGroup predict_options(Settings& s) {
  return Group("Prediction").text("model", "FILE", s.result, "a result of ensc cluster");
}

OptionGroup regress_options(Settings& s) {
  return Group("Regression")
      .text("targets", "PATH", s.targets, "the targets in the input file; --dataset holds the atoms")
      .choice("penalty", {"elastic-net", "min-norm", "lp"},
              "what to minimise with the misfit (default elastic-net)", into(s.regress.penalty))
      .custom("p", "P", "for --penalty lp: 0, a positive number, or inf",
              [&s](const std::string& text) { s.regress.p = parse_number<double>("p", text); })
      .flag("normalize", s.regress.normalize, "scale atoms and targets to unit length");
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
      .choice("kind", {"linear", "affine", "motion"},
              "motion gives trajectories of rigid bodies, two features per frame (default linear)",
              into(options.kind))
      .number("subspaces", "K", options.subspaces, "how many")
      .number("dimension", "d", options.dimension, "of each subspace; motions have 3")
      .number("features", "D", options.features, "of each point")
      .number("size", "N", options.size, "points per subspace")
      .number("noise", "S", options.noise, "its length, for points of length 1")
      .number("seed", "S", options.seed, "(default 0)");
}

OptionGroup checkpoint_options(Settings& s) {
  return Group("Long jobs")
      .text("checkpoint", "DIR", s.checkpoint, "save progress here; the same command resumes")
      .number("time-limit", "SECONDS", s.time_limit, "stop after this long, as on SIGUSR1 or SIGTERM");
}

OptionGroup run_options(Settings& s) {
  return Group("Run")
      .number("threads", "N", s.threads, "per rank (default: its fair share of the allowed cores)")
      .text("config", "FILE", s.config, "read options from lines of name = value; the command line wins")
      .flag("quiet,q", s.quiet, "print only warnings and errors");
}

std::string* input_file(Settings& s) { return &s.input.file; }

}  // namespace

OptionGroup Command::options(Settings& settings) const {
  OptionGroup all(kWidth, kWidth - 36);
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
       {cluster_options, input_options, cube_options, truth_options, prepare_options, missing_options,
        output_options, label_options, model_options, self_expression_options, solver_options, checkpoint_options,
        run_options}},
      {"solve",
       "INPUT... [-o OUT]",
       "compute each point's coefficients over the others, without clustering",
       "mpirun -np 8 ensc solve data.h5 --alpha 200 --checkpoint saved -o solved.h5",
       input_file,
       {input_options, cube_options, truth_options, prepare_options, missing_options, output_options, model_options,
        self_expression_options, solver_options, checkpoint_options, run_options}},
      {"predict",
       "INPUT... --model RESULT -o OUT",
       "label new points by an earlier clustering",
       "ensc predict new.h5 --model result.h5 -o predicted.h5",
       input_file,
       {predict_options, input_options, cube_options, truth_options, missing_options, output_options, label_options,
        run_options}},
      {"regress",
       "INPUT --targets PATH -o OUT",
       "solve many targets against one dictionary",
       "ensc regress data.h5 --dataset A --targets B --alpha 50 -o codes.h5\n"
       "ensc regress data.h5 --dataset A --targets B --penalty lp --p 0 --nonzeros 8 -o omp.h5",
       input_file,
       {regress_options, input_options, output_options, model_options, solver_options, checkpoint_options,
        run_options}},
      {"evaluate",
       "RESULT --input INPUT... --truth PATH",
       "score a result against labels, and check the theory",
       "ensc evaluate result.h5 --input data.h5 --truth labels --theory --json",
       [](Settings& s) { return &s.result; },
       {evaluate_options, input_options, cube_options, truth_options, run_options}},
      {"generate",
       "-o OUT",
       "write a random union of subspaces as /X and /labels",
       "ensc generate --subspaces 20 --dimension 10 --features 128 --size 5000 --noise 0.2 -o data.h5",
       nullptr,
       {generate_options, output_options, run_options}},
      {"inspect",
       "FILE",
       "say what a file holds and how it would be read, or summarise a result",
       "ensc inspect cells.h5ad --dataset raw/X",
       input_file,
       {input_options, cube_options, truth_options, run_options}}};
  return all;
}

}  // namespace ensc::cli
