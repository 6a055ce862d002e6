#include "cluster/choice/evidence.hpp"

#include "base/sampling.hpp"
#include "cluster/choice/models.hpp"
#include "cluster/graph/random_walk.hpp"
#include "cluster/subspaces/evenness.hpp"
#include "cluster/subspaces/subspaces.hpp"
#include "parallel/distribute.hpp"

namespace ensc {
namespace {

using Role = SolvedView::Role;

constexpr int kFlowSteps = 12;
/// The leaves of a tree are communities at a resolution of one for so many points. Those with less than a point
/// and a half of flow merge first.
constexpr double kPointsPerLeaf = 30;
constexpr double kTinyFlow = 1.5;
constexpr Index kLeastPointsPerGroup = 3;
constexpr Index kEvenSample = 1000;
constexpr Index kEvenGroups = 3;

Index most_clusters(const ClusterOptions& options) { return options.clusters.value_or(options.max_clusters); }

Separation separation_of(const Evidence& evidence, SparseRows links) {
  const Slots& slots = evidence.slots;
  const Index count = slots.partition().rows();
  links = flow_after_walk(slots.comm(), slots.partition(), std::move(links), kFlowSteps);
  CoarseGraph flow(weighted_graph(slots, {{links}}), most_clusters(evidence.options));
  MergeTree tree(flow.graph(), find_communities(flow.graph(), real(count) / kPointsPerLeaf, evidence.options.seed),
                 kTinyFlow);
  std::vector<double> gaps = tree.gaps(std::min(count / kLeastPointsPerGroup, flow.graph().vertices()));
  gaps.resize(std::max<Index>(std::ssize(gaps), std::min(most_clusters(evidence.options), count) + 1), 1);
  return {std::move(flow), std::move(tree), std::move(gaps)};
}

void add_solve(Job& job, Evidence& evidence, std::string name, View view, const Model& model,
               const CoefficientRows& rows, Role role) {
  const auto in_affinity = job.clock.time("affinity");
  const auto links = [&](Affinity affinity, Signs signs) {
    return links_of(job.comm, evidence.slots.partition(), rows, affinity, signs);
  };
  // In a lifted view, only a positive coefficient marks a neighbour. A subspace links its points by both signs.
  const bool is_lifted = role != Role::separating && !evidence.solves.empty();
  SparseRows own = links(evidence.affinity(evidence.rules.links),
                         is_lifted || !evidence.options.affinity ? Signs::positive : Signs::both);
  const auto in_communities = job.clock.time("communities");
  Separation separation = separation_of(
      evidence, links({Affinity::Kind::top, evidence.rules.links}, is_lifted ? Signs::positive : Signs::both));
  evidence.solves.push_back({std::move(name), std::move(view), model, std::move(own), std::move(separation), role});
}

void solve_view(Job& job, Evidence& evidence, const std::string& name, View view, double alpha, Role role) {
  if (alpha == 0) return;
  const auto in_prepare = job.clock.time("prepare");
  const Atoms& atoms = view.points.atoms;
  std::uint64_t identity = 0;
  for (const double length : std::span(view.points.lengths.get(), atoms.count))
    identity = scramble(identity + std::bit_cast<std::uint64_t>(length));
  const std::vector<Id> slots = first_ids(atoms.count);
  Solver solver(job, atoms, slots);
  Model model;
  model.alpha = alpha;
  model = with_short_rows(solver, model, Search::local, evidence.rules);
  const std::vector<Solution> solutions =
      solver.solve({model, Search::local, ", view " + name,
                    fmt::format(", lambda {}, points {:016x}", model.l1_ratio(), identity)});
  add_solve(job, evidence, name, std::move(view), model, CoefficientRows::of(solutions, nullptr), role);
}

/// The terms of the mean graph of the views that have this role.
std::vector<WeightedLinks> mean_links(const Evidence& evidence, Role role) {
  std::vector<WeightedLinks> parts;
  const double share = 1 / std::max(real(std::ranges::count(evidence.solves, role, &SolvedView::role)), 1.0);
  for (const SolvedView& solve : evidence.solves) {
    if (solve.role == role) parts.push_back({solve.links, share});
  }
  return parts;
}

/// The coordinates of a random sample of the slots. With `lengths`, they are those of the points before scaling.
Matrix sample_rows(const Evidence& evidence, const View& view, std::span<const Id> slots, bool lengths) {
  std::vector<Id> sample;
  std::ranges::copy_if(slots, std::back_inserter(sample),
                       [&](Id slot) { return Random(0, slot).below(std::ssize(slots)) < kEvenSample; });
  Matrix rows(std::ssize(sample), view.map.axes.cols());
  Vector factors = Vector::Ones(rows.rows());
  for (Index i = 0; i < rows.rows(); ++i) {
    rows.row(i) = view.row(sample[i]).cast<double>();
    if (lengths) factors[i] = evidence.points.lengths[evidence.slots.ids()[sample[i]]];
  }
  return (factors / factors.maxCoeff()).asDiagonal() * rows;
}

}  // namespace

Evidence gather_evidence(Job& job, const Points& points, const Slots& slots, const Model& model,
                         const std::vector<Solution>& solutions, const ClusterOptions& options,
                         const Rules& rules) {
  const auto in_views = job.clock.time("views");
  const PrincipalViews views = principal_views(points, slots, rules);
  Evidence evidence{points, slots, rules, options, views.directions, views.standardised, {}, {}, {}};
  const CoefficientRows rows = CoefficientRows::of(solutions, &slots);
  if (rules.few_links > 0)
    evidence.few_links = links_of(job.comm, slots.partition(), rows, evidence.affinity(rules.few_links));
  add_solve(job, evidence, "points", {}, model, rows, Role::plain);
  solve_view(job, evidence, "standardised", views.standardised, rules.standardised_alpha, Role::plain);
  solve_view(job, evidence, "leading axes", leading_view(job.comm, views.centred, rules.leading_axes),
             rules.leading_alpha, Role::plain);
  {
    const VolumeGraph fused = weighted_graph(slots, mean_links(evidence, Role::plain));
    evidence.voters.push_back({"all", model.alpha.value_or(0), CoarseGraph(fused, most_clusters(options))});
    for (const auto& [name, view] :
         {std::pair{"learned from standardised", &views.standardised}, {"learned from directions", &views.centred}})
      solve_view(job, evidence, name, learned_view(*view, fused.graph(), rules.learned_axes), rules.learned_alpha,
                 Role::learned);
  }
  solve_view(job, evidence, "directions", views.directions, rules.direction_alpha, Role::separating);
  const auto in_communities = job.clock.time("communities");
  for (const SolvedView& solve : evidence.solves) {
    if (solve.role == Role::learned || &solve == evidence.solves.data())
      evidence.voters.push_back({solve.name, solve.model.alpha.value_or(0),
                                 CoarseGraph(weighted_graph(slots, {{solve.links}}), most_clusters(options))});
  }
  evidence.is_even = are_even(evidence, std::vector<Id>(slots.partition().mine().size()), 1);
  return evidence;
}

VolumeGraph weighted_graph(const Slots& slots, const std::vector<WeightedLinks>& parts) {
  // Where all points have copies, only more than the usual number add weight.
  std::vector<Id> sample = spread_sample(slots.multiplicities(), 1001);
  std::ranges::sort(sample);
  const double usual = sample[sample.size() / 2];
  const Range mine = slots.partition().mine();
  std::vector<double> masses;
  for (const Id copies : slots.multiplicities().subspan(mine.begin, mine.size()))
    masses.push_back(std::max(copies / usual, 1.0));
  return {graph_of(slots.comm(), slots.partition(), parts), masses};
}

VolumeGraph total_graph(const Evidence& evidence) {
  std::vector<WeightedLinks> parts = mean_links(evidence, Role::plain);
  for (const WeightedLinks& part : mean_links(evidence, Role::learned)) parts.push_back(part);
  return weighted_graph(evidence.slots, parts);
}

std::vector<double> fidelities(const Evidence& evidence, std::span<const Id> labels) {
  constexpr double units = 1 << 20;  // whole numbers add up alike on any ranks
  std::vector<Index> leaks;
  for (const SolvedView& solve : evidence.solves) {
    for_each_entry(solve.links, evidence.slots.partition().mine().begin,
                   [&, &leak = leaks.emplace_back()](Index from, Index to, double weight) {
                     leak += labels[from] == labels[to] ? 0 : static_cast<Index>(weight * units);
                   });
  }
  evidence.comm().sum(leaks);
  std::vector<double> values;
  for (std::size_t i = 0; i < leaks.size(); ++i) {
    const double leak = 1 + real(leaks[i]) / units;
    values.push_back(evidence.solves[i].role == Role::separating ? 0 : 1 / (leak * leak));
  }
  return values;
}

bool are_even(const Evidence& evidence, std::span<const Id> labels, Index count) {
  const Communicator& comm = evidence.comm();
  Groups groups = group_by_label(first_ids(evidence.slots.partition().rows()),
                                 comm.gather(std::vector(labels.begin(), labels.end())), count);
  std::ranges::stable_sort(groups, std::greater(), &std::vector<Id>::size);
  std::erase(groups, std::vector<Id>());
  const Index tested = std::min(kEvenGroups, std::ssize(groups));
  return std::ranges::all_of(std::array{&evidence.standardised, &evidence.directions}, [&](const View* view) {
    const bool lengths = view == &evidence.directions && !evidence.standardised.map.by_direction;
    auto found = comm.compute_each<double>(tested, [&](Index group) {
      return std::vector{lumpiness(sample_rows(evidence, *view, groups[group], lengths))};
    });
    std::ranges::sort(found);
    return (found[(tested - 1) / 2][0] + found[tested / 2][0]) / 2 < evidence.rules.even;
  });
}

}  // namespace ensc
