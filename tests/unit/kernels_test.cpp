#include "kernels/factor.hpp"
#include "kernels/products.hpp"
#include "support/problems.hpp"

namespace ensc::test {

TEST(Kernels, ProductsMatchEigenAtEveryEdgeSize) {
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const Matrix left = normal_rows(1 + random.below(14), 1 + random.below(150), trial);
    const Matrix right = normal_rows(left.cols(), 1 + random.below(75), trial + 100);
    const Matrix expected = left.lazyProduct(right);
    const Matrix turned = right.transpose();
    EXPECT_TRUE(product(left, right).isApprox(expected, 1e-13));
    EXPECT_TRUE(row_products(left, turned).isApprox(expected, 1e-13));
    EXPECT_TRUE(column_products(Matrix(left.transpose()), right).isApprox(expected, 1e-13));
  }
}

TEST(Kernels, PeaksAreTheLargestMagnitudesOfTheProducts) {
  for (Index count = 1; count < 10; ++count) {
    const Matrix left = normal_rows(count, 7 * count, count);
    const Matrix right = normal_rows(left.cols(), 64, count + 100);
    std::vector<const double*> vectors;
    for (const auto& row : left.rowwise()) vectors.push_back(row.data());
    Matrix products(count, right.cols());
    Vector peaks(count);
    kernels::products_and_peaks(vectors, block_of(right), block_of(products), peaks.data());
    EXPECT_TRUE(products.isApprox(left.lazyProduct(right), 1e-13));
    EXPECT_EQ(peaks, products.cwiseAbs().rowwise().maxCoeff());
  }
}

TEST(Kernels, AGramEntryDependsOnItsTwoRowsAlone) {
  for (const Index dimension : {5, 40, 131}) {
    const Matrix rows = normal_rows(23, dimension, 2);
    Matrix whole(23, 23);
    Matrix part(7, 7);
    kernels::gram(block_of(rows), block_of(whole));
    kernels::gram(block_of(rows.middleRows(9, 7)), block_of(part));
    EXPECT_TRUE(whole.isApprox(rows.lazyProduct(rows.transpose()), 1e-13));
    EXPECT_EQ(part, whole.block(9, 9, 7, 7));
  }
}

TEST(Kernels, ACoarseGramMatrixIsGoodToSixteenBits) {
  const Packed packed(unit_rows(normal_rows(30, 77, 3)));
  const Target target{packed.rows.row(packed.ids[29]), 1};
  GramMatrix gram;
  gram.start({packed.atoms, packed.atoms, packed.table, target, 0});
  gram.compute(std::span(packed.ids).first(29), Precision::coarse);
  for (Index i = 0; i < 30; ++i) {
    for (Index j = 0; j < 29; ++j)
      EXPECT_NEAR(i < 29 ? gram.hessian()(i, j) : gram.correlations()[j],
                  packed.rows.row(packed.ids[i]).dot(packed.rows.row(packed.ids[j])), 2e-4);
  }
}

TEST(Kernels, AGramMatrixGrowsToWhatItWouldBeAfresh) {
  for (const Index dimension : {9, 77, 130}) {  // short rows, long rows and a table
    const Packed packed(unit_rows(normal_rows(90, dimension, 3)));
    const Target target{normal_rows(dimension, 1, 4).normalized(), 1};
    for (const Precision precision : {Precision::full, Precision::coarse}) {
      GramMatrix gram;
      gram.start({packed.atoms, packed.atoms, packed.table, target, 0.5});
      const auto products = [&](Index first, Index count) {
        gram.compute(std::span(packed.ids).subspan(first, count), precision);
        Matrix copy(count + 1, count);
        copy << Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>(gram.hessian().data, count, count,
                                                                  Eigen::OuterStride<>(gram.hessian().stride)),
            gram.correlations().transpose();
        return copy;
      };
      const Matrix afresh = products(0, 80);
      EXPECT_NEAR(afresh(5, 5), 1.5, 2e-4);
      for (const Index count : {13, 13, 18, 31})
        EXPECT_EQ(products(0, count).topRows(count), afresh.topLeftCorner(count, count));
      EXPECT_EQ(products(1, 32).topRows(32), afresh.block(1, 1, 32, 32));
      products(0, 70);
      EXPECT_EQ(products(0, 80), afresh);
    }
  }
}

TEST(Kernels, ACutLeavesTheWantedNumberUnlessValuesTie) {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<float> values(12 + random.below(90));
    for (float& value : values)
      value =
          static_cast<float>(trial % 2 == 0 ? 1 + random.uniform() : 1.0 + static_cast<double>(random.below(4)));
    const kernels::Cutoff cut = kernels::find_cutoff(values, 0.5, {9, 11});
    EXPECT_EQ(cut.above, std::ranges::count_if(values, [&](float value) { return value > cut.level; }));
    EXPECT_LE(cut.above, 11);
    EXPECT_TRUE(cut.above >= 9 || cut.above + std::ranges::count(values, cut.level) > 11);
  }
}

TEST(Kernels, EveryStoredTypeReadsAsItsValues) {
  const Matrix values = (normal_rows(3, 43, 4).array().abs() * 30).floor();
  const std::vector<double> scales{1, 0.5, 3};
  const Vector vector = normal_rows(43, 1, 5);
  for (int type = 0; type < kStoredTypes; ++type) {
    with_type(static_cast<Stored>(type), [&]<class T>(T) {
      MatrixOf<T> stored(3, 43);
      stored = values.cast<T>();
      const Atoms atoms{stored.data(), static_cast<Stored>(type), 3, 43, scales.data()};
      const std::vector<Id> ids{2};
      EXPECT_EQ(rows_of(atoms, ids), Matrix(3 * values.row(2)));
      double score = 0;
      atoms.dot(ids, vector.data(), &score);
      EXPECT_NEAR(score, 3 * values.row(2).dot(vector), 1e-10);
      Vector rest = vector;
      atoms.subtract(ids, &scales[1], rest.data());
      EXPECT_LT((rest - vector + 1.5 * values.row(2).transpose()).norm(), 1e-12);
    });
  }
}

TEST(Kernels, ShortAtomsHaveExactProductsUpToTheLongestRow) {
  const std::vector<double> scales{1, 0.5, 2, 1, 4, 1, 0.25};
  const std::vector<Id> ids{5, 0, 6, 2, 1, 3};
  for (const Index dimension : {3, 32, 75, 300}) {
    for (const Stored type : {Stored::uint8, Stored::int8, Stored::uint16, Stored::int16}) {
      with_type(type, [&]<class T>(T) {
        Matrix values = unit_rows(normal_rows(7, dimension, 8)) * Atoms::kLongestShortRow;
        if (std::is_unsigned_v<T>) values = values.cwiseAbs();
        if (sizeof(T) == 1) values *= std::numeric_limits<T>::max() / values.cwiseAbs().maxCoeff();
        MatrixOf<T> stored(7, dimension);
        stored = values.cast<T>();
        const Atoms atoms{stored.data(), type, 7, dimension, scales.data(), 4 * Atoms::kLongestShortRow, true};
        const Matrix rows = rows_of(atoms, ids);
        ShortRows shorts;
        shorts.resize(rows.rows(), dimension);
        shorts.copy(0, atoms, ids);
        Matrix products(8, 8);
        shorts.multiply(block_of(products));
        EXPECT_EQ(products.topLeftCorner(6, 6), Matrix(rows.lazyProduct(rows.transpose())));
        const Vector vector = rows.row(0);
        CoarseVector scratch(dimension);
        Vector coarse(6);
        atoms.coarse_dot(ids, vector.data(), scratch, coarse.data());
        EXPECT_LT((coarse - rows * vector).norm(), 1e-4 * rows.norm() * vector.norm());
      });
    }
  }
}

TEST(Kernels, CholeskySolvesAndSeesDependence) {
  for (const Index size : {1, 3, 17, 50}) {
    const Matrix rows = normal_rows(size, size + 3, 6);
    const Matrix matrix = row_products(rows, rows);
    Matrix factor = matrix;
    ASSERT_TRUE(kernels::cholesky(block_of(factor)));
    Vector solution = Vector::Ones(size);
    kernels::cholesky_solve(block_of(factor), solution.data());
    EXPECT_LT((matrix * solution - Vector::Ones(size)).norm(), 1e-10);
    Matrix singular = column_products(rows, rows);
    EXPECT_FALSE(kernels::cholesky(block_of(singular), 1e-9));
  }
}

}  // namespace ensc::test
