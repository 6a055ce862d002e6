#include "solve/screen/tile_searcher.hpp"
#include "support/problems.hpp"

namespace ensc::test {
namespace {

const std::atomic<bool> kNeverHalt = false;

/// Atoms, differences of atoms, and noise, each with a floor that a few atoms pass.
std::vector<Inquiry> mixed_queries(const Packed& packed, Index wanted) {
  std::vector<Inquiry> queries(27);
  for (Index i = 0; i < std::ssize(queries); ++i) {
    Query& query = queries[i].query;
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

Index search_all(const Packed& packed, std::span<Inquiry> queries) {
  std::vector<Inquiry*> pointers;
  for (Inquiry& inquiry : queries) pointers.push_back(&inquiry);
  TileSearcher searcher(*packed.screen, kNeverHalt);
  searcher.search(pointers);
  return searcher.tiles_scanned();
}

void expect_certain(const Packed& packed, const Inquiry& inquiry) {
  const Query& query = inquiry.query;
  const Hits& hits = inquiry.hits;
  ASSERT_TRUE(hits.certain());
  Vector bounds = Vector::Constant(packed.rows.rows(), hits.ceiling);
  for (std::size_t i = 0; i < hits.atoms.size(); ++i) bounds[hits.atoms[i]] = hits.bounds[i] * hits.unit;
  if (query.excluded >= 0) bounds[query.excluded] = HUGE_VAL;
  EXPECT_LE(((packed.rows * query.vector).cwiseAbs() - bounds).maxCoeff(), 0) << packed.rows.cols() << " features";
}

void expect_bounds_hold(const Packed& packed) {
  for (const Index wanted : {5, 500, 100000}) {  // cut short, whole, and so long that it is scored in float64
    std::vector<Inquiry> queries = mixed_queries(packed, wanted);
    search_all(packed, queries);
    for (const Inquiry& inquiry : queries) {
      expect_certain(packed, inquiry);
      EXPECT_TRUE(wanted <= 500 || inquiry.hits.ceiling == inquiry.query.floor);
    }
  }
}

}  // namespace

TEST(Screen, TellsApartAtomsThatFloat32WouldFindTied) {
  for (const Index dimension : {4, 40}) {  // tiles of floats, and of codes
    Matrix rows = 1e-4 / std::sqrt(dimension) * normal_rows(4500, dimension, 3);
    for (Index i = 0; i < rows.rows(); ++i) rows(i, i % 2) += i % 3 == 0 ? 1 : -1;
    const Packed packed(unit_rows(rows));
    expect_bounds_hold(packed);
    std::vector<Inquiry> queries(9);
    for (Index i = 0; i < std::ssize(queries); ++i)
      queries[i].query = {
          packed.rows.row(packed.ids[100 * i]), i % 2 == 0 ? 0 : 0.1, 20, Query::Aim::all, -1, 100 * i};
    search_all(packed, queries);
    for (const Inquiry& inquiry : queries) {
      expect_certain(packed, inquiry);
      const Index above = ((packed.rows * inquiry.query.vector).array().abs() > inquiry.hits.ceiling).count();
      EXPECT_GE(above, 19);
      EXPECT_LE(inquiry.hits.atoms.size(), 22U);
    }
  }
}

TEST(Screen, BoundsHoldOnFlatSpectra) {
  for (const Index dimension : {1, 2, 9, 16, 17, 70})
    expect_bounds_hold(Packed(unit_rows(normal_rows(2500, dimension, 1))));
}

TEST(Screen, BoundsHoldWithFloatsAndPrefilters) {
  const Packed packed(image_like(8300, 101));
  ASSERT_GT(packed.screen->quantizer().shape().floats, 0);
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
    std::vector<Inquiry> queries = mixed_queries(packed, 500);
    const Index at_first = search_all(packed, queries);
    Index seed = 0;
    for (const double move : {0.0, 0.003, 0.03, 0.1, 0.001, 1.0, 0.01}) {
      for (Inquiry& inquiry : queries) {
        Query& query = inquiry.query;
        // Towards an atom, whose score then moves by as much as the bound allows.
        query.vector += move * query.vector.norm() * rows.row(++seed * 41).transpose();
      }
      const Index scanned = search_all(packed, queries);
      for (const Inquiry& inquiry : queries) expect_certain(packed, inquiry);
      const bool prefilters_had_done_it = packed.screen->quantizer().has_estimates();
      EXPECT_TRUE(move > 0 || scanned <= (prefilters_had_done_it ? at_first : at_first / 2))
          << scanned << " of " << at_first;
    }
  }
}

TEST(Screen, ASearchForTheBestListsItAndSkipsMore) {
  for (const Matrix& rows :
       {unit_rows(subspaces(5, 5, 9, 2000, 0).points), unit_rows(subspaces(10, 8, 128, 900, 0.2).points)}) {
    const Packed packed(rows);
    std::vector<Inquiry> best(40);
    std::vector<Inquiry> all(40);
    for (Index i = 0; i < std::ssize(best); ++i) {
      const Id atom = packed.ids[i * 211];
      best[i].query = all[i].query = {rows.row(atom), 0, 200, Query::Aim::all, atom, i * 211};
      best[i].query.aim = Query::Aim::best;
    }
    EXPECT_LT(search_all(packed, best), search_all(packed, all));
    for (const Inquiry& inquiry : best) {
      expect_certain(packed, inquiry);
      const Hits& hits = inquiry.hits;
      EXPECT_EQ(std::ranges::count(hits.atoms, inquiry.query.excluded), 0);
      EXPECT_GT((rows(hits.atoms, Eigen::indexing::all) * inquiry.query.vector).cwiseAbs().maxCoeff(),
                hits.ceiling);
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
  std::vector<Inquiry> queries = mixed_queries(packed, 30);
  EXPECT_LT(search_all(packed, queries), std::ssize(queries) * packed.screen->tiles() / 5);
}

TEST(Screen, AnAnswerDoesNotDependOnItsBatch) {
  const Packed packed(image_like(3000, 50));
  std::vector<Inquiry> together = mixed_queries(packed, 10);
  std::vector<Inquiry> alone = mixed_queries(packed, 10);
  search_all(packed, together);
  for (std::size_t i = 0; i < alone.size(); ++i) {
    search_all(packed, {&alone[i], 1});
    EXPECT_EQ(alone[i].hits.ceiling, together[i].hits.ceiling);
    EXPECT_EQ(alone[i].hits.atoms, together[i].hits.atoms);
  }
}

}  // namespace ensc::test
