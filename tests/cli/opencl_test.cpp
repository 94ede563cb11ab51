// The opencl backend, on whichever device it finds first.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class OpenCl : public RunnerTest {
 protected:
  void SetUp() override {
    if (!has_device("opencl")) GTEST_SKIP() << "there is no OpenCL device";
  }
  [[nodiscard]] Ran on_opencl(const std::string& arguments) const {
    return run(arguments + " --device opencl --format jsonl");
  }

  // A copy of the shipped matmul_naive, with one change.
  [[nodiscard]] Record run_changed(const std::string& from, const std::string& to) const {
    const fs::path folder = kProject / "variants/gemm/opencl";
    write("tiled_launch.hpp", read_file(folder / "tiled_launch.hpp"));
    write("mine.cpp", replaced(read_file(folder / "matmul_naive.cpp"), from, to));
    return on_opencl("--kernel mine.cpp --n 20 --dtype f32").record_of("matmul_naive");
  }
};

TEST_F(OpenCl, GemmsPassOnAwkwardShapesPitchesAndData) {
  const Ran ran = on_opencl("check --variant matmul_naive,matmul_fast");
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(ran.column("status"), AllOf(testing::SizeIs(testing::Gt(300)), AllAre("pass")));
}

TEST_F(OpenCl, StacksPass) {
  const Ran ran = on_opencl("check --variant 'stack_*,transpose_*' --shapes 5x13x5,80x33x79");
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(ran.column("status"), AllAre("pass"));
}

TEST_F(OpenCl, TimesAreRealAndHipKernelsAreSkipped) {
  const Ran ran =
      on_opencl("--variant matmul_fast,matmul_regtile --n 64 --cache cold --repetitions 2");
  const Record fast = ran.record_of("matmul_fast");
  EXPECT_EQ(fast["backend"], "opencl");
  EXPECT_EQ(fast["emulated"], false);
  EXPECT_GT(fast["median_ms"], 1e-4);  // above the floor that a stopped clock would give
  EXPECT_THAT(to_text(ran.record_of("matmul_regtile")["reason"]),
              HasSubstr("this is the opencl backend"));
}

TEST_F(OpenCl, AUsersFileGetsTheSameVerdict) {
  const Record wrong = run_changed("i < k;", "i < k - 1;");
  EXPECT_EQ(wrong["status"], "wrong");
  EXPECT_THAT(to_text(wrong["reason"]), HasSubstr("lacks the last 1 of its 20 steps"));
  const Record broken = run_changed("T sum = 0;", "T sum = nothing;");
  EXPECT_EQ(broken["status"], "failed");
  EXPECT_THAT(to_text(broken["reason"]),
              AllOf(HasSubstr("does not compile"), HasSubstr("nothing")));
}

}  // namespace
}  // namespace gemmlab
