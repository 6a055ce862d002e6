#include "options/settings.hpp"
#include "results/format1.hpp"
#include "support/problems.hpp"

namespace ensc::test {

TEST(Options, EachRowReadsBackItsOwnTextAndChangesOnlyItsOwnMember) {
  ClusterOptions usual;
  const OptionTable defaults = table_of(usual);
  for (std::size_t row = 0; row < defaults.size(); ++row) {
    ClusterOptions options;
    const OptionTable table = table_of(options);
    const Member& member = table[row].member;
    const std::string text = member.is_flag()                ? "1"
                             : !member.words().empty()       ? member.words().back()
                             : table[row].name == "affinity" ? "top:7"
                                                             : "7";
    table[row].set(text);
    for (std::size_t other = 0; other < table.size(); ++other)
      EXPECT_EQ(table[other].member.text(), other == row ? text : defaults[other].member.text()) << table[row].name;
    const bool decides = table[row].effect != Option::Effect::speed;
    EXPECT_EQ(agreement_on(options) != agreement_on(usual), decides) << table[row].name;
    EXPECT_EQ(!key_of(options).empty(), decides && table[row].idle.empty()) << table[row].name;
    EXPECT_NE(error_of(Failure::bad_input, [&] { table[row].set("seven"); }).find(table[row].name),
              std::string::npos);
  }
}

TEST(Options, RanksMustAgreeOnWhetherLambdaWasGiven) {
  ClusterOptions given;
  given.model.lambda = Model::kUsualLambda;
  EXPECT_NE(agreement_on(given), agreement_on(ClusterOptions()));
}

TEST(Options, TheManifestsOfCheckpointFormat1GiveTheKeysOfTheirJobs) {
  const auto key_in = [](const char* settings) {
    return format1::journal_key_in(fmt::format("ensc checkpoint format 1\ndata 00000000000000ff\n{}\n", settings))
        .value_or("none");
  };
  ClusterOptions cluster;
  EXPECT_EQ(key_in("lambda 0.9, alpha auto, affine false, reduce 0, seed 0, k 0, max-clusters 64, affinity auto, "
                   "eigenvectors 0, restarts 20"),
            journal_key(255, "cluster" + key_of(cluster)));
  cluster.model.lambda = 0.5;
  cluster.model.alpha = 20;
  cluster.search = Search::local;
  cluster.prepare = {Transform::log_counts, 2000, 0, Missing::skip};
  cluster.clusters = 7;
  cluster.affinity = Affinity::parse("top:5");
  EXPECT_EQ(key_in("lambda 0.5, alpha 20, affine false, reduce 0, seed 0, search local, transform log-counts, top "
                   "features 2000, smooth 0, "
                   "missing skip, k 7, max-clusters 64, affinity top:5, eigenvectors 0, restarts 20, reused solve"),
            journal_key(255, "recluster" + key_of(cluster)));
  SolveOptions solve{{{}, {}, {}, Method::omp, 4, {}}, true};
  EXPECT_EQ(key_in("omp, nonzeros 4, affine true, reduce 0, seed 0"), journal_key(255, "solve" + key_of(solve)));
  for (const auto& [settings, options] :
       {std::pair{"regress lambda 0.9, alpha 50, normalize true",
                  RegressOptions{{{}, 50, {}, {}, 10, {}}, Penalty::elastic_net, 2, true}},
        {"regress min-norm, normalize false", {{}, Penalty::min_norm}},
        {"regress lp, p 1.5, gamma 10, normalize false", {{{}, {}, 10, {}, 10, {}}, Penalty::lp, 1.5}},
        {"regress omp, nonzeros 8, normalize false", {{{}, {}, {}, Method::elastic_net, 8, {}}, Penalty::lp, 0}}})
    EXPECT_EQ(key_in(settings), journal_key(255, "regress" + key_of(options)));
  EXPECT_EQ(key_in("lambda 0.9, alpha fifty"), "none");
}

}  // namespace ensc::test
