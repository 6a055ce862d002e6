#include "screen/search.hpp"
#include "support/problems.hpp"

namespace ensc::test {
namespace {

const std::atomic<bool> kNeverHalt = false;

/// Atoms, differences of atoms, and noise, each with a floor that a few atoms pass.
std::vector<Query> mixed_queries(const Packed& packed, Index wanted) {
  std::vector<Query> queries(27);
  for (Index i = 0; i < std::ssize(queries); ++i) {
    Query& query = queries[i];
    query.home = i * 37 % packed.rows.rows();
    query.vector = packed.rows.row(packed.ids[query.home]);
    if (i % 3 == 1) query.vector -= packed.rows.row(packed.ids[(query.home + 1) % packed.rows.rows()]);
    if (i % 3 == 2) query.vector = normal_rows(packed.rows.cols(), 1, i) * std::pow(10, i - 13);
    Vector scores = (packed.rows * query.vector).cwiseAbs();
    std::sort(scores.begin(), scores.end(), std::greater());
    query.floor = scores[i] * (1 - 1e-12);
    query.wanted = wanted;
  }
  return queries;
}

Index search_all(const Packed& packed, std::span<Query> queries) {
  std::vector<Query*> pointers;
  for (Query& query : queries) pointers.push_back(&query);
  Searcher searcher(*packed.screen, kNeverHalt);
  searcher.search(pointers);
  return searcher.tiles_scanned();
}

void expect_certain(const Packed& packed, const Query& query) {
  Vector bounds = Vector::Constant(packed.rows.rows(), query.ceiling);
  for (std::size_t i = 0; i < query.atoms.size(); ++i) bounds[query.atoms[i]] = query.scores[i] * query.unit;
  if (query.excluded >= 0) bounds[query.excluded] = HUGE_VAL;
  EXPECT_LE(((packed.rows * query.vector).cwiseAbs() - bounds).maxCoeff(), 0) << packed.rows.cols() << " features";
}

void expect_bounds_hold(const Packed& packed) {
  for (const Index wanted : {5, 500, 100000}) {  // cut short, whole, and so long that it is scored in float64
    std::vector<Query> queries = mixed_queries(packed, wanted);
    search_all(packed, queries);
    for (const Query& query : queries) {
      expect_certain(packed, query);
      EXPECT_TRUE(wanted <= 500 || query.ceiling == query.floor);
    }
  }
}

}  // namespace

TEST(Screen, BoundsHoldOnFlatSpectra) {
  for (const Index dimension : {1, 2, 9, 16, 17, 70})
    expect_bounds_hold(Packed(unit_rows(normal_rows(2500, dimension, 1))));
}

TEST(Screen, BoundsHoldWithALeadAndAPrefix) {
  const Packed packed(image_like(8300, 101));
  ASSERT_GT(packed.screen->quantizer().shape().lead, 0);
  ASSERT_TRUE(packed.screen->quantizer().has_estimates());
  expect_bounds_hold(packed);
}

// Every code is at its extreme, where 16-bit sums of pairs would saturate.
TEST(Screen, BoundsHoldOnSigns) { expect_bounds_hold(Packed(normal_rows(1100, 64, 2).cwiseSign() / 8)); }

// All the length lies in one half of one run, where a 16-bit sum would overflow.
TEST(Screen, BoundsHoldOnSignsInOneHalf) {
  Matrix rows = normal_rows(1100, 200, 2).cwiseSign() / 5;
  for (Index k = 0; k < rows.cols(); ++k) rows.col(k) *= k % 4 < 2 && k / 32 == 1 ? 1 : 0.01;
  expect_bounds_hold(Packed(rows));
}

TEST(Screen, MemorySkipsTilesAndKeepsTheBounds) {
  for (const Matrix& rows : {image_like(8300, 101), unit_rows(normal_rows(9000, 40, 1))}) {
    const Packed packed(rows);
    std::vector<Query> queries = mixed_queries(packed, 500);
    const Index at_first = search_all(packed, queries);
    Index seed = 0;
    for (const double move : {0.0, 0.003, 0.03, 0.1, 0.001, 1.0, 0.01}) {
      for (Query& query : queries) {
        // Towards an atom, whose score then moves by as much as the bound allows.
        query.vector += move * query.vector.norm() * rows.row(++seed * 41).transpose();
      }
      const Index scanned = search_all(packed, queries);
      for (const Query& query : queries) expect_certain(packed, query);
      const bool sifts_had_done_it = packed.screen->quantizer().has_estimates();
      EXPECT_TRUE(move > 0 || scanned <= (sifts_had_done_it ? at_first : at_first / 2))
          << scanned << " of " << at_first;
    }
  }
}

TEST(Screen, ASearchForTheBestListsItAndSkipsMore) {
  for (const Matrix& rows :
       {unit_rows(subspaces(5, 5, 9, 2000, 0).points), unit_rows(subspaces(10, 8, 128, 900, 0.2).points)}) {
    const Packed packed(rows);
    std::vector<Query> best(40);
    for (Index i = 0; i < std::ssize(best); ++i) {
      best[i].home = i * 211;
      best[i].excluded = packed.ids[best[i].home];
      best[i].vector = rows.row(best[i].excluded);
      best[i].wanted = 200;
    }
    std::vector<Query> all = best;
    for (Query& query : best) query.aim = Query::Aim::best;
    EXPECT_LT(search_all(packed, best), search_all(packed, all));
    for (const Query& query : best) {
      expect_certain(packed, query);
      EXPECT_EQ(std::ranges::count(query.atoms, query.excluded), 0);
      EXPECT_GT((rows(query.atoms, Eigen::indexing::all) * query.vector).cwiseAbs().maxCoeff(), query.ceiling);
    }
  }
}

TEST(Screen, BoundsHoldOnUnequalLengths) {
  for (const Index dimension : {6, 40}) {
    expect_bounds_hold(Packed(subspaces(4, 2, dimension, 800, 0.01).points.array().colwise() *
                              Vector(3 * normal_rows(3200, 1, 3)).array().exp()));
  }
}

TEST(Screen, SkipsMostTilesWhereRegionsAreSmall) {
  const Packed packed(subspaces(5, 3, 9, 4000, 0).points);
  expect_bounds_hold(packed);
  std::vector<Query> queries = mixed_queries(packed, 30);
  EXPECT_LT(search_all(packed, queries), std::ssize(queries) * packed.screen->tiles() / 5);
}

TEST(Screen, AnAnswerDoesNotDependOnItsBatch) {
  const Packed packed(image_like(3000, 50));
  std::vector<Query> together = mixed_queries(packed, 10);
  std::vector<Query> alone = together;
  search_all(packed, together);
  for (std::size_t i = 0; i < alone.size(); ++i) {
    search_all(packed, {&alone[i], 1});
    EXPECT_EQ(alone[i].ceiling, together[i].ceiling);
    EXPECT_EQ(alone[i].atoms, together[i].atoms);
  }
}

}  // namespace ensc::test
