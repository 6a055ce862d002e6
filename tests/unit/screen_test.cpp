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

void expect_bounds_hold(const Packed& packed) {
  for (const Index wanted : {5, 500, 100000}) {  // cut short, whole, and so long that it is scored in float64
    std::vector<Query> queries = mixed_queries(packed, wanted);
    search_all(packed, queries);
    for (const Query& query : queries) {
      Vector bounds = Vector::Constant(packed.rows.rows(), query.ceiling);
      for (const Query::Hit& hit : query.hits) bounds[hit.atom] = hit.score * query.unit;
      EXPECT_LE(((packed.rows * query.vector).cwiseAbs() - bounds).maxCoeff(), 0)
          << packed.rows.cols() << " features";
      EXPECT_TRUE(wanted <= 500 || query.ceiling == query.floor);
    }
  }
}

/// One dominant direction and a decaying spectrum, like images.
Matrix image_like(Index rows, Index columns) {
  Matrix values = normal_rows(rows, columns, 7);
  for (Index k = 0; k < columns; ++k) values.col(k) /= static_cast<double>(k + 1);
  return unit_rows(values.array() + 1);
}

}  // namespace

TEST(Screen, BoundsHoldOnFlatSpectra) {
  for (const Index dimension : {1, 2, 9, 16, 17, 70})
    expect_bounds_hold(Packed(unit_rows(normal_rows(2500, dimension, 1))));
}

TEST(Screen, BoundsHoldWithALeadAndAPrefix) {
  const Packed packed(image_like(8300, 101));
  ASSERT_GT(packed.screen->quantizer().shape().lead, 0);
  ASSERT_GT(packed.screen->quantizer().shape().prefix_quads, 0);
  expect_bounds_hold(packed);
}

// Every code is at its extreme, where 16-bit sums of pairs would saturate.
TEST(Screen, BoundsHoldOnSigns) { expect_bounds_hold(Packed(normal_rows(1100, 64, 2).cwiseSign() / 8)); }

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
    EXPECT_TRUE(std::ranges::equal(alone[i].hits, together[i].hits, {}, &Query::Hit::atom, &Query::Hit::atom));
  }
}

}  // namespace ensc::test
