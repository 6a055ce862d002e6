#include "cluster/choice/rules.hpp"

#include <gtest/gtest.h>

namespace ensc::rules {
namespace {

std::size_t best_of(const std::vector<Merits>& candidates) {
  const std::vector<double> all = scores(candidates);
  return std::ranges::max_element(all) - all.begin();
}

}  // namespace

TEST(Rules, TheWalkEndsAtDenseRowsOrWhenTheMisfitStopsFalling) {
  const auto goes_on = [](const std::vector<Step>& steps) { return walks_on(steps); };
  EXPECT_TRUE(goes_on({{500, 1}}));
  EXPECT_TRUE(goes_on({{5, 1}, {20, 2}, {31, 3}}));
  EXPECT_FALSE(goes_on({{20, 1}, {40, 0.5}}));
  EXPECT_TRUE(goes_on({{300, 1}, {200, 1}}));  // rows of near-parallel points thin out as alpha rises
  EXPECT_FALSE(goes_on({{5, 1}, {5, 1}, {5, 1}, {5, 0.99}}));
  EXPECT_TRUE(goes_on({{5, 1}, {5, 1}, {5, 1}, {5, 0.9}}));
}

TEST(Rules, EachMeritCountsWhereTheOthersTie) {
  const Merits plain{0.3, 0.7, 2, 10, kJudge};
  for (const Merits& better : {Merits{0.29, 0.7, 2, 10, kJudge},
                               {0.3, 0.71, 2, 10, kJudge},
                               {0.3, 0.7, 2.1, 10, kJudge},
                               {0.3, 0.7, 2, 50, kJudge}})
    EXPECT_EQ(best_of({plain, better, plain}), 1U);
  EXPECT_EQ(scores(std::vector{plain, plain}), std::vector(2, 0.0));
}

TEST(Rules, SplittingALargeClassDoesNotWinBySlightlyLessMisfit) {
  EXPECT_EQ(best_of({{0.300, 0.75, 2.0, 10, kJudge}, {0.297, 0.70, 2.2, 10, kJudge}}), 0U);
}

TEST(Rules, AFarSmallerMisfitOutweighsEverythingElse) {
  EXPECT_EQ(best_of({{0.1, 0.2, 0.1, 3, kJudge}, {0.2, 0.7, 0.7, 200, kJudge}}), 0U);
}

TEST(Rules, GivenSettingsNarrowTheTrials) {
  ClusterOptions options;
  options.affinity = Affinity::parse("knn:7");
  EXPECT_EQ(spectral_trials(options, 20).at(0).eigenvectors, std::vector({20, 21, 25}));
  EXPECT_EQ(community_affinities(options).at(0).name(), "knn:7");
  options.eigenvectors = 22;
  EXPECT_EQ(spectral_trials(options, 20).at(0).eigenvectors, std::vector{22});
  EXPECT_TRUE(community_affinities(options).empty());
}

TEST(Rules, TheVerdictFollowsStabilityUnlessThePointsAreSpreadEvenly) {
  EXPECT_EQ(verdict(NAN, {}), Verdict::not_assessed);
  EXPECT_EQ(verdict(0.1, {}), Verdict::no_structure);
  EXPECT_EQ(verdict(0.4, {}), Verdict::weak);
  EXPECT_EQ(verdict(0.7, {}), Verdict::fair);
  EXPECT_EQ(verdict(0.95, 20), Verdict::strong);
  EXPECT_EQ(verdict(0.7, 5), Verdict::no_structure);
  EXPECT_EQ(verdict(0.95, 2), Verdict::no_structure);
}

}  // namespace ensc::rules
