// `runner profile` and `runner inspect`.
#include "support/machine.hpp"
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class AmdTools : public RunnerTest {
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

TEST_F(AmdTools, TheIntegerAndStackKernelsUseTheMatrixCoresWithoutSpills) {
  for (const auto& [variant, instruction] :
       std::map<std::string, std::string>{{"matmul_limbs", "v_mfma_i32_32x32x16_i8"},
                                          {"packed_tensor", "v_mfma_i32_32x32x16_i8"},
                                          {"stack_fast", "v_mfma_f64_16x16x4"}}) {
    const Ran ran = run("inspect --arch gfx942 --source --variant " + variant);
    EXPECT_THAT(ran.out, HasSubstr(instruction)) << ran.err;
    EXPECT_THAT(ran.out,
                Not(testing::ContainsRegex("spills +[1-9]|and [1-9][0-9]* bytes of scratch")));
  }
}

TEST_F(AmdTools, ProfileTracesTheWarmedUpLaunchOnTheComputeNode) {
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

TEST_F(AmdTools, ADryRunPrintsTheCommandThatARunUses) {
  const Ran dry = profile("--variant matmul_mid --dry-run");
  EXPECT_FALSE(fs::exists(path("profile")));
  ASSERT_EQ(profile("--variant matmul_mid").exit_code, 0);
  EXPECT_EQ(joined(shell_words(split(dry.out, '\n').at(1)), "|") + "|", "rocprofv3|" + received());
}

TEST_F(AmdTools, KnownTroublesGetTheirRemedy) {
  EXPECT_THAT(profile("--variant matmul_mid", "no-decoder").err,
              AllOf(HasSubstr("--att-library-path=FOLDER"), Not(HasSubstr("ROCPROF_"))));
  EXPECT_THAT(profile("--variant matmul_mid", "empty").err, HasSubstr("--att-shader-engine-mask"));
  EXPECT_EQ(profile("--variant matmul_mid", "late-failure").exit_code, 0);
  EXPECT_EQ(profile("--variant matmul_mid --profiler-arg=--att-perfcounters=SQ_WAVES").exit_code,
            0);
}

TEST_F(AmdTools, TheDecodersVariableBecomesItsOption) {
  const Ran ran =
      run("ROCPROF_ATT_LIBRARY_PATH=/a::/b profile --device hip --variant matmul_mid --dry-run");
  EXPECT_THAT(ran.out, HasSubstr(" --att-library-path /a /b -d ")) << ran.err;
}

// The stand-in ignores -MMD for device code, as clang does from version 21 on, and has the new
// offload driver as its default.
TEST_F(AmdTools, InspectWorksWithALaterClang) {
  const fs::path build = GEMMLAB_BUILD;
  fs::create_directories(path("lib/gemmlab"));
  fs::copy(kRunner, path("bin/runner"));
  for (const char* folder : {"include", "share"}) fs::create_symlink(build / folder, path(folder));
  for (const fs::path& file : fs::directory_iterator(build / "lib/gemmlab"))
    fs::create_symlink(file, path("lib/gemmlab") / file.filename());
  Strings recipe = split(read_file(build / "lib/gemmlab/hip.recipe"), '\n');
  const fs::path clang = std::exchange(recipe[1], path("bin/clang++"));
  write("lib/gemmlab/hip.recipe", joined(recipe, "\n"));
  write("bin/clang++", R"(#!/bin/bash
[[ "$*" != *--cuda-device-only* ]] || set -- --offload-new-driver "${@/#-MMD/-Qunused-arguments}"
exec )" + shell_line({clang}) +
                           R"( "$@")");
  fs::permissions(path("bin/clang++"), fs::perms::owner_all);
  const Ran ran =
      run(shell_line(
              {"PATH=" + fs::canonical(clang).parent_path().string() + ":" + environment("PATH")}) +
              " inspect --variant matmul_mid --arch gfx942 --cache-dir cache --format jsonl",
          path("bin/runner"));
  EXPECT_THAT(ran.column("arch"), AllAre("gfx942")) << ran.err;
}

TEST_F(AmdTools, AMissingProfilerGetsItsRemedy) {
  if (find_program("rocprofv3", {"/opt/rocm/bin"})) GTEST_SKIP() << "rocprofv3 is installed";
  const Ran missing = run("profile --device hip --variant matmul_mid");
  EXPECT_EQ(missing.exit_code, 2);
  EXPECT_THAT(missing.err, HasSubstr("module load rocm"));
}

TEST_F(AmdTools, TheMfmaKernelHasTheShapeOfAFastOne) {
  const Ran ran = run("inspect --variant matmul_mfma --arch gfx942 --format jsonl");
  const std::vector<Json> kernels = ran.records();
  const auto code = std::ranges::find(kernels, "matmul_mfma<128, 128>",
                                      [](const Json& kernel) { return kernel["kernel"]; });
  ASSERT_NE(code, kernels.end()) << ran.err;
  EXPECT_EQ(code->at("scratch_bytes"), 0);
  EXPECT_EQ(code->at("spills"), 0);
  EXPECT_GE(code->at("waves_per_simd"), 2);
  EXPECT_EQ(code->at("shared_bytes"), 32768);
  EXPECT_EQ(code->at("main_loop").at("mix").at("matrix"), 64);
  EXPECT_EQ(code->at("main_loop").at("mix").at("global_memory"), 8)
      << "a thread's 16 values come in 16-byte loads";
  EXPECT_GE(code->at("main_loop").at("matrix_share"), 0.85);
}

TEST_F(AmdTools, The16BitMfmaKernelHasTheShapeOfAFastOne) {
  const Ran ran = run(
      "inspect --variant matmul_mfma --arch gfx942 --dtype f16,bf16 --layout rcr --format jsonl");
  if (!has_backend("cpu")) GTEST_SKIP() << "the cpu backend tells which form is launched";
  ASSERT_EQ(ran.records().size(), 2) << ran.out << ran.err;
  for (const Json& code : ran.records()) {
    EXPECT_EQ(code.at("scratch_bytes"), 0) << code;
    EXPECT_GE(code.at("waves_per_simd"), 2) << code;
    EXPECT_EQ(code.at("shared_bytes"), 32768) << code;
    const Json& mix = code.at("main_loop").at("mix");
    EXPECT_EQ(mix.at("matrix"), 64) << code;
    EXPECT_EQ(mix.at("global_memory"), 8) << "a thread's 64 values come in 16-byte loads";
    EXPECT_EQ(mix.at("shared_memory"), 24) << "they pass through LDS 16 bytes at a time";
    EXPECT_GE(code.at("main_loop").at("matrix_share"), 0.75) << code;
  }
}

TEST_F(AmdTools, TheMfmaKernelKeepsThatShapeAtEachLayout) {
  const Ran ran = run(
      "inspect --variant matmul_mfma --arch gfx942 --n 4096 --layout rcr,crr,ccr --format jsonl");
  if (!has_backend("cpu")) GTEST_SKIP() << "the cpu backend tells which form is launched";
  ASSERT_EQ(ran.records().size(), 3) << ran.err;
  for (const Json& code : ran.records()) {
    EXPECT_EQ(code.at("scratch_bytes"), 0) << code;
    EXPECT_GE(code.at("waves_per_simd"), 2) << code;
    // A column-major A comes in 8-byte loads, so the loop has more of them.
    EXPECT_GE(code.at("main_loop").at("matrix_share"), 0.8) << code;
  }
}

TEST_F(AmdTools, TheMfmaKernelsOtherPathsStayInRegisters) {
  if (!has_backend("cpu")) GTEST_SKIP() << "the cpu backend tells which form is launched";
  const std::string command =
      "inspect --variant matmul_mfma --arch gfx942 --format jsonl --shapes ";
  const Ran small = run(command + "64x64x64");
  const Ran deep = run(command + "64x64x9000");
  ASSERT_THAT(small.column("kernel"), ElementsAre("matmul_mfma_direct"));
  ASSERT_THAT(deep.column("kernel"), ElementsAre("matmul_mfma<128, 128>", "matmul_mfma_sum"));
  for (const Json& code : {small.records().at(0), deep.records().at(1)}) {
    EXPECT_EQ(code.at("scratch_bytes"), 0) << code;
    EXPECT_GE(code.at("waves_per_simd"), 2) << code;
    if (code.at("kernel") != "matmul_mfma_direct") continue;
    EXPECT_EQ(code.at("main_loop").at("mix").at("matrix"), 16);
    EXPECT_EQ(code.at("main_loop").at("mix").value("barrier", 0), 0)
        << "its waves never wait for each other";
  }
}

// At a beta other than 0, one wait for each entry of C would halve the speed at a short k.
TEST_F(AmdTools, TheMfmaKernelLoadsCInBatches) {
  const Ran ran = run("inspect --variant matmul_mfma --arch gfx942 --n 4096 --source");
  int in_flight = 0;
  int batches = 0;
  const std::size_t epilogue = ran.out.rfind("v_mfma_f64");
  for (const std::string& line : split(ran.out.substr(epilogue), '\n')) {
    if (contains(line, "vmcnt(0)")) in_flight = 0;
    if (contains(line, "global_load_dwordx4") && ++in_flight == 8) ++batches;
  }
  EXPECT_GE(batches, 4) << "a lane has 32 pairs";
}

TEST_F(AmdTools, InspectShowsAUsersKernelUnderItsSourceLines) {
  write("k.hip", R"(__global__ void piles(const double* a, const double* b, double* c, int n) {
  volatile double pile[600];
  for (int i = 0; i < n; ++i) pile[i % 600] = pile[n % 600] + a[i] * b[i];
  *c = pile[n / 2];
})");
  const Ran ran = run("inspect --kernel k.hip --arch gfx90a --source");
  EXPECT_THAT(ran.out,
              AllOf(HasSubstr("on gfx90a"), testing::ContainsRegex("48[0-9][0-9] bytes of scratch"),
                    HasSubstr("k.hip:3  for (int i = 0;"), testing::ContainsRegex("loop +v_fma")))
      << ran.err;
}

using NvidiaTools = RunnerTest;

TEST_F(NvidiaTools, InspectReadsSass) {
  if (!has_backend("cuda") || !has_backend("cpu") || !find_program("nvdisasm"))
    GTEST_SKIP() << "this needs nvcc, the cpu backend, and nvdisasm on the PATH";
  const Json code =
      run("inspect --variant matmul_mma --arch sm_90 --format jsonl").record_of("matmul_mma");
  EXPECT_EQ(code["kernel"], "matmul_mma<4, true>");
  EXPECT_EQ(code["main_loop"]["mix"]["matrix"], 32);
  EXPECT_EQ(code["blocks_per_unit"], 2);
  EXPECT_THAT(to_text(code["limited_by"]), HasSubstr("shared memory"));
}

TEST_F(NvidiaTools, RecordsAndInspectAgreeOnAGpu) {
  if (!has_device("gpu")) GTEST_SKIP() << "there is no gpu device";
  const Json resources = run("--device gpu --variant matmul_regtile --n 256 --format jsonl")
                             .record_of("matmul_regtile")["resources"];
  const Ran inspected = run("inspect --variant matmul_regtile --n 256 --format jsonl");
  if (contains(inspected.err, "toolkit has no")) GTEST_SKIP() << inspected.err;
  for (const char* field : {"kernel", "registers", "block_threads", "occupancy"})
    EXPECT_EQ(resources.at(field), inspected.record_of("matmul_regtile").at(field)) << field;
}

TEST_F(NvidiaTools, ProfileFindsTheNaiveKernelWaitingForMemory) {
  if (!has_device("gpu") || !find_program("ncu")) GTEST_SKIP() << "this needs a gpu device and ncu";
  const Ran ran = run("profile --variant matmul_naive --format json");
  ASSERT_EQ(ran.exit_code, 0) << ran.err;
  const Json hottest = Json::parse(ran.out)["lines"][0];
  EXPECT_EQ(hottest["cause"], "global memory wait");
  EXPECT_THAT(to_text(hottest["text"]), HasSubstr("sum +="));
}

}  // namespace
}  // namespace gemmlab
