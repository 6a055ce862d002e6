#include <unistd.h>

#include <fstream>

#include "io/input/input.hpp"
#include "io/output/checkpoint.hpp"
#include "io/output/writer.hpp"
#include "parallel/cgroup.hpp"
#include "points/source/survey.hpp"
#include "solve/schedule/ledger.hpp"
#include "support/problems.hpp"

namespace ensc::test {
namespace fs = std::filesystem;

class Readers : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder_); }
  void TearDown() override { fs::remove_all(folder_); }
  const fs::path folder_ = fs::temp_directory_path() / fmt::format("ensc-readers-{}", getpid());
};

namespace {

/// The arrays of a CSR or CSC group, in a type that can hold any fault.
struct Structure {
  std::vector<double> indptr{0};
  std::vector<double> indices;
  std::vector<double> data;
  std::vector<Index> shape{7, 5};

  explicit Structure(Random& random) {
    for (int line = 0; line < 7; ++line) {
      for (Index entry = random.below(4); entry > 0; --entry) {
        indices.push_back(static_cast<double>(random.below(5)));
        data.push_back(1 + random.uniform());
      }
      indptr.push_back(static_cast<double>(indices.size()));
    }
  }

  void damage(Random& random) {
    const std::array<double, 9> values{-1, 0, 1, 2.5, 5, 9, 3e9, -1e300, NAN};
    std::vector<double>& part = *std::array{&indptr, &indices, &data}[random.below(3)];
    const Index how = random.below(5);
    if (how == 0) part.resize(random.below(std::ssize(part) + 3));
    if (how == 1) shape[random.below(2)] = std::array<Index, 6>{-1, 0, 3, 8, 40, Index{1} << 40}[random.below(6)];
    if (how > 1 && &part != &data && !part.empty()) part[random.below(std::ssize(part))] = values[random.below(9)];
  }

  /// The matrix that the arrays mean, if they mean one.
  [[nodiscard]] std::optional<Matrix> meaning() const {
    const auto is_index = [](double value, double end) {
      return value >= 0 && value < end && value == std::floor(value);
    };
    const auto entries = static_cast<double>(indices.size());
    if (std::min(shape[0], shape[1]) < 1 || shape[1] > 100 || std::ssize(indptr) != shape[0] + 1 ||
        indptr[0] != 0 || indptr.back() != entries || data.size() != indices.size() ||
        !std::ranges::all_of(indptr, [&](double value) { return is_index(value, entries + 1); }) ||
        !std::ranges::is_sorted(indptr) || !std::ranges::all_of(indices, [&](double value) {
          return is_index(value, static_cast<double>(shape[1]));
        })) {
      return std::nullopt;
    }
    Matrix matrix = Matrix::Zero(shape[0], shape[1]);
    for (Index line = 0; line < shape[0]; ++line) {
      for (auto entry = static_cast<Index>(indptr[line]); entry < static_cast<Index>(indptr[line + 1]); ++entry)
        matrix(line, static_cast<Index>(indices[entry])) += data[entry];
    }
    return matrix;
  }

  void save(const Communicator& comm, const std::string& path, bool csr) const {
    OutputPath output(comm, path, {true, {}});
    Layout layout(comm);
    layout.own("/X/indptr", indptr);
    layout.own("/X/indices", indices);
    layout.own("/X/data", data);
    layout.attributes("/X", {{"encoding-type", csr ? "csr_matrix" : "csc_matrix"},
                             {"shape", csr ? shape : std::vector{shape[1], shape[0]}}});
    write_file(layout, output);
    output.publish();
  }
};

std::optional<Matrix> read_matrix(const std::string& path, const char* points) {
  try {
    const Input input = open_input({path, "", points, ""});
    require_supported_shape(*input.source);
    Matrix matrix = Matrix::Zero(input.source->points(), input.source->features());
    for (Index piece = 0; piece < input.source->pieces(); ++piece) {
      input.source->read(piece).for_each_entry(
          [&](Index point, Index feature, double value) { matrix(point, feature) = value; });
    }
    return matrix;
  } catch (const Error& error) {
    EXPECT_EQ(error.failure(), Failure::bad_input);
    return std::nullopt;
  }
}

Bytes some_solutions(Random& random) {
  Bytes bytes;
  for (Id slot = 0; slot < 3; ++slot)
    Solution{{slot_at(slot)}, {1, 4, static_cast<Id>(5 + random.below(5))}, {0.5, -1, random.uniform()}}.pack(
        bytes);
  return bytes;
}

}  // namespace

TEST_F(Readers, AMalformedSparseMatrixIsRefusedAndASoundOneRead) {
  const Communicator self(MPI_COMM_SELF);
  std::array<int, 2> seen{};
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    Structure structure(random);
    for (Index faults = random.below(3); faults > 0; --faults) structure.damage(random);
    const bool csr = seed % 2 == 0;
    const bool by_line = seed % 4 < 2;
    structure.save(self, folder_ / "sparse.h5", csr);
    const auto expected = structure.meaning();
    const auto found = read_matrix(folder_ / "sparse.h5", csr == by_line ? "rows" : "columns");
    ASSERT_EQ(found.has_value(), expected.has_value()) << "seed " << seed;
    EXPECT_TRUE(!found || found->isApprox(by_line ? *expected : Matrix(expected->transpose()))) << "seed " << seed;
    ++seen[found ? 1 : 0];
  }
  EXPECT_GT(std::ranges::min(seen), 50);
}

TEST_F(Readers, DamageLosesExactlyTheRecordsThatItTouches) {
  for (int seed = 0; seed < 500; ++seed) {
    Random random(seed);
    Bytes file;
    std::vector<Bytes> untouched;
    for (int i = 0; i < 6; ++i) {
      const Bytes payload = some_solutions(random);
      Bytes record = frame_record(payload);
      const Index how = random.below(4);
      if (how == 0) record[random.below(std::ssize(record))] ^= static_cast<std::byte>(1 + random.below(255));
      if (how == 1) record.resize(random.below(std::ssize(record)));
      if (how > 1) untouched.push_back(payload);
      file.insert(file.end(), record.begin(), record.end());
    }
    EXPECT_EQ(intact_records(file), untouched) << "seed " << seed;
  }
}

TEST_F(Readers, AMalformedRecordGivesOnlyUsableSolutions) {
  std::array<int, 2> seen{};
  for (int seed = 0; seed < 2000; ++seed) {
    Random random(seed);
    Bytes record = some_solutions(random);
    record[random.below(std::ssize(record))] = static_cast<std::byte>(random.below(256));
    if (seed % 5 == 0) record.resize(random.below(std::ssize(record)));
    const std::vector<SavedSolution> solutions = read_solutions(record, 3, 10);
    for (const auto& [target, solution] : solutions) {
      ASSERT_EQ(solution.atoms.size(), solution.values.size());
      EXPECT_TRUE(target >= 0 && target < 3);
      EXPECT_TRUE(std::ranges::all_of(solution.atoms, [](Id atom) { return atom >= 0 && atom < 10; }));
    }
    ++seen[solutions.empty() ? 0 : 1];
  }
  EXPECT_GT(std::ranges::min(seen), 200);
}

TEST_F(Readers, TheTightestCgroupLimitCounts) {
  const auto write = [&](const fs::path& path, const char* text) {
    fs::create_directories((folder_ / path).parent_path());
    std::ofstream(folder_ / path) << text;
  };
  EXPECT_EQ(cgroup_free_memory(folder_), HUGE_VAL);
  EXPECT_EQ(cgroup_cores(folder_), HUGE_VAL);
  write("proc/self/cgroup", "0::/slurm/job/step\n");
  write("sys/fs/cgroup/slurm/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/slurm/job/memory.max", "5000\n");
  write("sys/fs/cgroup/slurm/memory.max", "9000\n");
  EXPECT_EQ(cgroup_free_memory(folder_), 5000);
  write("sys/fs/cgroup/slurm/memory.current", "8000\n");
  write("sys/fs/cgroup/slurm/memory.stat", "anon 6000\nshmem 500\ninactive_file 1000\nactive_file 500\n");
  EXPECT_EQ(cgroup_free_memory(folder_), 2500);
  write("sys/fs/cgroup/slurm/memory.stat", "inactive_file 1500\nslab_reclaimable 700\nslab_unreclaimable 90\n");
  EXPECT_EQ(cgroup_free_memory(folder_), 3200);
  write("sys/fs/cgroup/slurm/job/step/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/slurm/job/cpu.max", "250000 100000\n");
  EXPECT_EQ(cgroup_cores(folder_), 2.5);
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "700\n");
  write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "300\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpu,cpuacct/other/cpu.cfs_quota_us", "150000\n");
  write("sys/fs/cgroup/cpu,cpuacct/other/cpu.cfs_period_us", "50000\n");
  EXPECT_EQ(cgroup_free_memory(folder_), 400);
  EXPECT_EQ(cgroup_cores(folder_), 3);
  write("proc/self/cgroup", "5:cpuacct,cpu:/other\n4:memory:/job\n");  // as RHEL 7 lists them
  fs::create_directory_symlink("cpu,cpuacct", folder_ / "sys/fs/cgroup/cpu");
  EXPECT_EQ(cgroup_cores(folder_), 3);
}

}  // namespace ensc::test
