#include <gtest/gtest.h>

#include "parallel/communicator.hpp"
#include "parallel/runtime.hpp"

namespace {

/// Ranks other than 0 print only their failures.
class RankPrinter : public testing::EmptyTestEventListener {
 public:
  explicit RankPrinter(int rank) : rank_(rank) {}
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed())
      fmt::print(stderr, "rank {}, line {}: {}\n", rank_, result.line_number(), result.message());
  }

 private:
  int rank_;
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const ensc::MpiRuntime mpi;
  const ensc::Communicator world(ensc::MpiRuntime::world());
  if (!world.is_root()) {
    auto& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new RankPrinter(world.rank()));
  }
  const bool failed = RUN_ALL_TESTS() != 0 || testing::UnitTest::GetInstance()->test_to_run_count() == 0;
  return world.total(failed ? 1 : 0) > 0 ? 1 : 0;
}
