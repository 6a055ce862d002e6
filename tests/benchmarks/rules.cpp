// Clusters one file under variations of the automatic choice's rules, and prints a line of labels for each.
//
//     ensc_rules_benchmark FILE K|auto linear|affine VARIATION...
//
// A variation is `usual`, or such as `seeds=1,links=5`.

#include <fmt/ranges.h>

#include <map>
#include <sstream>

#include "commands/commands.hpp"
#include "ensc/files.hpp"

namespace {

using ensc::Rules;

/// Variations share the solves that they have in common.
class MemoryJournal final : public ensc::Journal {
 public:
  void open(const std::string& /*key*/) override {}
  std::vector<ensc::Bytes> load(const std::string& stage) override { return records_[stage]; }
  void save(const std::string& stage, const ensc::Bytes& record) override { records_[stage].push_back(record); }
  void remove() override { records_.clear(); }

 private:
  std::map<std::string, std::vector<ensc::Bytes>> records_;
};

Rules varied(const std::string& variation) {
  const std::map<std::string, std::variant<double Rules::*, int Rules::*>> members{
      {"least_ones", &Rules::least_ones},
      {"copy_jump", &Rules::copy_jump},
      {"standardised_axes", &Rules::standardised_axes},
      {"direction_axes", &Rules::direction_axes},
      {"leading_axes", &Rules::leading_axes},
      {"learned_axes", &Rules::learned_axes},
      {"own_support", &Rules::own_support},
      {"own_filling", &Rules::own_filling},
      {"short_support", &Rules::short_support},
      {"standardised_alpha", &Rules::standardised_alpha},
      {"leading_alpha", &Rules::leading_alpha},
      {"direction_alpha", &Rules::direction_alpha},
      {"learned_alpha", &Rules::learned_alpha},
      {"links", &Rules::links},
      {"tiny_share", &Rules::tiny_share},
      {"resolution_per_group", &Rules::resolution_per_group},
      {"seeds", &Rules::seeds},
      {"kmeans_seeds", &Rules::kmeans_seeds},
      {"least_border_gain", &Rules::least_border_gain},
      {"few_links", &Rules::few_links},
      {"clean_gap", &Rules::clean_gap},
      {"misfit_gain", &Rules::misfit_gain},
      {"union_misfit", &Rules::union_misfit},
      {"clean_misfit", &Rules::clean_misfit},
      {"even", &Rules::even},

      {"as_good", &Rules::as_good},
      {"strong", &Rules::strong},
      {"fair", &Rules::fair}};
  Rules rules;
  std::istringstream text(variation);
  for (std::string name, value; std::getline(text, name, '=') && std::getline(text, value, ',');)
    std::visit([&](auto member) { std::istringstream(value) >> rules.*member; }, members.at(name));
  return rules;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const ensc::Communicator comm(MPI_COMM_NULL);
  const auto points = ensc::open_points(MPI_COMM_NULL, {arguments.at(0)}, {"", "rows"});
  ensc::ClusterOptions options;
  if (arguments.at(1) != "auto") options.clusters = std::stoi(arguments[1]);
  options.affine = arguments.at(2) == "affine";
  MemoryJournal journal;
  for (const std::string& variation : std::span(arguments).subspan(3)) {
    ensc::Job job{comm, &journal};
    fmt::print("{}\n", fmt::join(cluster_points(job, *points, options, {}, varied(variation)).labels, " "));
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
