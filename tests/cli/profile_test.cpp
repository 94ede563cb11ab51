// `runner profile`, with a GPU's profiler.
#include "support/machine.hpp"
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class AmdProfiler : public RunnerTest {
 protected:
  void SetUp() override {
    if (!has_backend("hip")) GTEST_SKIP() << "the hip backend was not built";
    fs::create_directory(path("bin"));
    fs::copy(kProject / "tests/support/rocprofv3.sh", path("bin/rocprofv3"));
  }

  [[nodiscard]] Ran profile(const std::string& arguments, const std::string& outcome = "") const {
    return run(shell_line({"PATH=" + path("bin").string() + ":" + environment("PATH"),
                           "OUTCOME=" + outcome}) +
               " profile --device hip " + arguments);
  }
  [[nodiscard]] std::string received() const {
    return replaced(read_file(path("arguments.txt")), "\n", "|");
  }
};

TEST_F(AmdProfiler, TracesTheWarmedUpLaunchOnTheComputeNode) {
  write("c.yaml", "n: 2048\nwarmup: 3\nwithout_gpu: {n: 8}\n");
  const Ran ran = profile(
      "--config c.yaml --variant matmul_naive,matmul_fast --launcher \"srun -n 1 --comment='a b'\" "
      "--profiler-arg=--att-target-cu=2");
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  // Two checked launches and three warm-ups come before the timed one.
  EXPECT_THAT(
      received(),
      AllOf(HasSubstr("--att|--att-activity|8|-d|profile/run-1/1-matmul_naive"),
            HasSubstr("--kernel-include-regex|matmul_fast|"),
            HasSubstr("--kernel-iteration-range|6|--att-target-cu=2|--|srun|-n|1|--comment=a b|" +
                      fs::canonical(kRunner).string() + "|--in-process"),
            HasSubstr("|--device|hip|"), HasSubstr("|2048x2048x2048|")));
  EXPECT_THAT(
      ran.out,
      testing::ContainsRegex(
          "matmul_naive block=16 +matmul_fast tile=16\nglobal memory wait +100.0% +100.0%"));
  EXPECT_THAT(ran.err, HasSubstr("ui_output_agent_38430_dispatch_9 in ROCprof Compute Viewer"));
}

TEST_F(AmdProfiler, ADryRunPrintsTheCommandThatARunUses) {
  const Ran dry = profile("--variant matmul_mid --dry-run");
  EXPECT_FALSE(fs::exists(path("profile")));
  ASSERT_EQ(profile("--variant matmul_mid").exit_code, 0);
  EXPECT_EQ(joined(shell_words(split(dry.out, '\n').at(1)), "|") + "|", "rocprofv3|" + received());
}

TEST_F(AmdProfiler, KnownTroublesGetTheirRemedy) {
  EXPECT_THAT(profile("--variant matmul_mid", "no-decoder").err,
              AllOf(HasSubstr("--att-library-path=FOLDER"), Not(HasSubstr("ROCPROF_"))));
  EXPECT_THAT(profile("--variant matmul_mid", "empty").err, HasSubstr("--att-shader-engine-mask"));
  EXPECT_EQ(profile("--variant matmul_mid", "late-failure").exit_code, 0);
  EXPECT_EQ(profile("--variant matmul_mid --profiler-arg=--att-perfcounters=SQ_WAVES").exit_code,
            0);
}

TEST_F(AmdProfiler, TheDecodersVariableBecomesItsOption) {
  const Ran ran =
      run("ROCPROF_ATT_LIBRARY_PATH=/a::/b profile --device hip --variant matmul_mid --dry-run");
  EXPECT_THAT(ran.out, HasSubstr(" --att-library-path /a /b -d ")) << ran.err;
}

TEST_F(AmdProfiler, AMissingProfilerGetsItsRemedy) {
  if (find_program("rocprofv3", {"/opt/rocm/bin"})) GTEST_SKIP() << "rocprofv3 is installed";
  const Ran missing = run("profile --device hip --variant matmul_mid");
  EXPECT_EQ(missing.exit_code, 2);
  EXPECT_THAT(missing.err, HasSubstr("module load rocm"));
}

using NvidiaProfiler = RunnerTest;

TEST_F(NvidiaProfiler, FindsTheNaiveKernelWaitingForMemory) {
  if (!has_device("gpu") || !find_program("ncu")) GTEST_SKIP() << "this needs a gpu device and ncu";
  const Ran ran = run("profile --variant matmul_naive --format json");
  ASSERT_EQ(ran.exit_code, 0) << ran.err;
  const Json hottest = Json::parse(ran.out)["lines"][0];
  EXPECT_EQ(hottest["cause"], "global memory wait");
  EXPECT_THAT(to_text(hottest["text"]), HasSubstr("sum +="));
}

}  // namespace
}  // namespace gemmlab
