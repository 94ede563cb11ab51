// The access checks of `runner check` on the cpu backend.
#include "support/kernel_text.hpp"
#include "support/machine.hpp"
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Accesses : public CpuTest {
 protected:
  static constexpr const char* kFaults = "tests/kernels/access_faults.hip";
  static constexpr const char* kRightOnes = "tests/kernels/right_accesses.hip";

  static std::string check_of(const std::string& file, const std::string& flags) {
    return "check --n 32 --multiple 16 --inputs uniform --threads 1 --alpha 1 --beta 0 --pad 0 "
           "--kernel " +
           in_project(file) + " " + flags;
  }

  static std::set<int> lines_marked(const std::string& name) {
    std::set<int> lines;
    int number = 1;
    for (const std::string& line : split(read_file(kProject / kFaults), '\n')) {
      if (line.ends_with("// " + name)) lines.insert(number);
      ++number;
    }
    return lines;
  }

  // The first finding is of this kind, and on just the lines that are marked with the name.
  static Json expect_found(const Ran& ran, const std::string& name, const std::string& kind) {
    const Record record = ran.record_of(name);
    EXPECT_EQ(record["status"], "wrong") << record;
    const Json& finding = record.at("findings").at(0);
    EXPECT_EQ(finding["kind"], kind) << finding;
    EXPECT_EQ(finding["severity"], "error") << finding;
    std::set<int> lines;
    for (const Json& thread : finding["threads"]) {
      EXPECT_EQ(thread["file"], (kProject / kFaults).string());
      lines.insert(thread["line"].get<int>());
    }
    EXPECT_EQ(lines, lines_marked(name)) << finding;
    return finding;
  }

  static void expect_found_on_every_gpu(const Ran& ran) {
    EXPECT_EQ(ran.exit_code, 1);
    for (const char* name :
         {"no_barrier", "no_second_barrier", "lanes_add", "blocks_add", "no_fence", "no_wait"})
      expect_found(ran, name, "race");
    for (const char* name : {"two_barriers", "extra_barrier", "skipped_barrier"})
      expect_found(ran, name, "divergent_barrier");
    expect_found(ran, "half_mask", "wrong_mask");
    expect_found(ran, "over_bounds", "launch_bounds");
    expect_found(ran, "wrapped_index", "out_of_bounds");
    const auto place_of = [&](const char* name, const char* kind) {
      const Json finding = expect_found(ran, name, kind);
      return finding["array"].get<std::string>() + to_text(finding["index"]);
    };
    EXPECT_EQ(place_of("unused_prefetch", "out_of_bounds"), "B[16,0]");
    EXPECT_EQ(place_of("past_shared", "out_of_bounds"), "first[16,0]");
    EXPECT_EQ(place_of("before_dynamic", "out_of_bounds"), "staged[-1]");
    EXPECT_EQ(place_of("past_workspace", "out_of_bounds"), "workspace[15]");
    EXPECT_EQ(place_of("unwritten", "uninitialised"), "tile[0,16]");
  }

  // A file with one kernel, which does `fault` on line 4 and then gives the right result.
  void write_kernel(const std::string& name, const std::string& fault) const {
    write(name,
          "__global__ void mine(const double* A, const double* B, double* C, int m, int n, int k,\n"
          "                     int lda, int ldb, int ldc) {\n"
          "  int row = blockIdx.y * 16 + threadIdx.y, col = blockIdx.x * 16 + threadIdx.x;\n  " +
              fault +
              "\n  if (row >= m || col >= n) return;\n  double sum = 0;\n"
              "  for (int i = 0; i < k; ++i) sum += A[row * lda + i] * B[i * ldb + col];\n"
              "  C[row * ldc + col] = sum;\n}\n");
  }
};

TEST_F(Accesses, EachFaultIsFoundAtItsLinesOnNvidia) {
  const Ran ran = on_cpu(check_of(kFaults, "--arch sm_90"));
  expect_found_on_every_gpu(ran);
  const Json race = expect_found(ran, "no_syncwarp", "race");
  EXPECT_EQ(to_text(race["threads"][0]["thread"]) + to_text(race["threads"][1]["thread"]),
            "[0,0,0][1,0,0]");
  expect_found(ran, "odd_vector", "misaligned");
  expect_found(ran, "absent_lanes", "wrong_mask");
}

TEST_F(Accesses, AmdAllowsLanesInStepAndMisalignedVectors) {
  const Ran ran = on_cpu(check_of(kFaults, "--arch gfx942"));
  expect_found_on_every_gpu(ran);
  for (const char* name : {"no_syncwarp", "absent_lanes"})
    EXPECT_EQ(ran.record_of(name).at("findings"), Json::array()) << name;
  const Record vector = ran.record_of("odd_vector");
  EXPECT_EQ(vector["status"], "pass");
  EXPECT_EQ(vector.at("findings").at(0)["severity"], "warning");
}

TEST_F(Accesses, RightKernelsRaiseNoAlarm) {
  // One of them waits for another block.
  if (usable_cores() < 2) GTEST_SKIP() << "this needs two cores";
  for (const char* arch : {"sm_90", "gfx942"}) {
    const Ran ran = on_cpu(check_of(kRightOnes, std::string("--arch ") + arch));
    EXPECT_EQ(ran.exit_code, 0) << ran.out;
    EXPECT_EQ(ran.records().size(), 11);
    for (const Record& record : ran.records()) {
      const bool warns =
          record["variant"] == "writes_same_value" || record["variant"] == "waves_part";
      EXPECT_EQ(record["status"], "pass") << record;
      EXPECT_EQ(record.at("findings").empty(), !warns) << record;
    }
  }
}

TEST_F(Accesses, TheTableNamesBothLinesAndItsCommandRepeatsThem) {
  const Ran ran = run(check_of(kFaults + std::string(":no_second_barrier"), "--device cpu"));
  EXPECT_EQ(ran.exit_code, 1);
  for (const int line : lines_marked("no_second_barrier"))
    EXPECT_THAT(ran.out, HasSubstr("access_faults.hip:" + std::to_string(line) + ": thread ("));
  EXPECT_THAT(ran.out, HasSubstr("error: race on tile[0][0] in shared memory"));
  const std::string command = split(ran.out.substr(ran.out.find("check --device")), '\n').front();
  EXPECT_THAT(run(command).out, HasSubstr("error: race on tile[0][0]"));
}

TEST_F(Accesses, TheChecksCanBeTurnedOff) {
  const Ran ran = on_cpu(check_of(kFaults + std::string(":no_barrier"), "--no-access-checks"));
  EXPECT_THAT(ran.column("status"), AllAre("pass"));
  EXPECT_FALSE(ran.record_of("no_barrier").contains("findings"));
}

TEST_F(Accesses, PaddingMayBeReadButNotWritten) {
  const std::string flags = "check --n 4 --pad 2 --beta 0 --alpha 1 --inputs uniform --kernel ";
  write_kernel("reads.hip", "if (row < m) { volatile double pad = A[row * lda + lda - 1]; }");
  EXPECT_EQ(on_cpu(flags + "reads.hip").exit_code, 0);
  write_kernel("writes.hip",
               "if (row == 1 && col == 0 && m > 1 && ldc > n) C[ldc + n] = C[ldc + n];");
  const Json finding = on_cpu(flags + "writes.hip").records().back().at("findings").at(0);
  EXPECT_EQ(finding["line"], 4);
  EXPECT_EQ(finding["message"], "C[1][1] is out of bounds: C has 2 x 1 elements");
}

TEST_F(Accesses, AWrongResultGetsTheLineThatWritesItsInput) {
  write_kernel("k.hip", "if (row + col == 0) const_cast<double*>(B)[0] += 1;");
  const Json finding = on_cpu("check --n 1 --kernel k.hip").records().back().at("findings").at(0);
  EXPECT_EQ(finding["kind"], "input_written");
  EXPECT_EQ(finding["line"], 4);
}

TEST_F(Accesses, AFailureAtGivenSizesIsNotShrunkToAnotherFault) {
  write("tiles.cu", R"(#include <cassert>
__global__ void races(const float* A, const float* B, float* C, int n) {
  __shared__ float last;
  const int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += A[row * n + i] * B[i * n + column];
  last = sum;
  C[row * n + column] = last;
}
__global__ void asserts(const float* A, const float* B, float* C, int n) {
  assert(n % 16 == 0);
  assert(n % 128 == 0);
})");
  const Ran ran = on_cpu("check --n 32 --kernel tiles.cu");
  EXPECT_EQ(ran.record_of("races")["cause"], "race") << ran.out;
  EXPECT_EQ(ran.record_of("races")["n"], 16);
  EXPECT_THAT(to_text(ran.record_of("asserts")["reason"]), HasSubstr("tiles.cu:12"));
}

TEST_F(Accesses, ACaseThatIsNotWatchedSaysSo) {
  const std::string flags =
      "check --inputs uniform --threads 1 --alpha 1 --beta 0 --pad 0 --layout rrr --batch-count 1 "
      "--bias none --activation none ";
  write("k.hip", "#ifdef __SANITIZE_THREAD__\n#error not under a sanitizer\n#endif\n" +
                     plain_kernel("mine"));
  const Ran ran = run(flags + "--device cpu --kernel k.hip --no-vendor --n 8");
  EXPECT_EQ(ran.exit_code, 0);
  EXPECT_THAT(ran.out, HasSubstr("(f64) were not checked in 1 of 1 cases: it could not be built"));
  const Record slow = on_cpu(flags + "--variant matmul_naive --dtype f32 --n 420 --timeout 4.5")
                          .record_of("matmul_naive");
  EXPECT_EQ(slow["status"], "pass");
  EXPECT_THAT(slow.value("accesses_unchecked", ""), HasSubstr("raise --timeout"));
}

}  // namespace
}  // namespace gemmlab
