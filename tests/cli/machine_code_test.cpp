// `runner inspect`, and what it shows of the shipped kernels.
#include "support/kernel_text.hpp"
#include "support/machine.hpp"
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class AmdCode : public RunnerTest {
 protected:
  void SetUp() override {
    if (!has_backend("hip")) GTEST_SKIP() << "the hip backend was not built";
  }

  // Runs `inspect` from a copy of the tree, whose compiler is a script with this first line.
  [[nodiscard]] Ran inspect_with_clang_behind(const std::string& line,
                                              const std::string& flags) const {
    const fs::path build = GEMMLAB_BUILD;
    for (const char* folder : {"bin", "lib/gemmlab"}) fs::create_directories(path(folder));
    fs::copy(kRunner, path("bin/runner"));
    for (const char* folder : {"include", "share"})
      fs::create_symlink(build / folder, path(folder));
    for (const fs::path& file : fs::directory_iterator(build / "lib/gemmlab"))
      fs::create_symlink(file, path("lib/gemmlab") / file.filename());
    Strings recipe = split(read_file(build / "lib/gemmlab/hip.recipe"), '\n');
    const fs::path clang = std::exchange(recipe[1], path("bin/clang++"));
    write("lib/gemmlab/hip.recipe", joined(recipe, "\n"));
    write("bin/clang++", "#!/bin/bash\n" + line + "\nexec " + shell_line({clang}) + R"( "$@")");
    fs::permissions(path("bin/clang++"), fs::perms::owner_all);
    return run(shell_line({"PATH=" + fs::canonical(clang).parent_path().string() + ":" +
                           environment("PATH")}) +
                   " inspect --arch gfx942 --cache-dir cache --format jsonl " + flags,
               path("bin/runner"));
  }
};

TEST_F(AmdCode, TheIntegerAndStackKernelsUseTheMatrixCoresWithoutSpills) {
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

TEST_F(AmdCode, TheGatePassesAKernelUntilItNeedsMoreRegisters) {
  const std::string kernel = in_project("examples/plain_kernels.hip:simple");
  const auto gate = [&] {
    return run(shell_line({"PATH=" + kRunner.parent_path().string() + ":" + environment("PATH")}) +
                   " " + kernel + " baseline.json --n 17",
               kProject / "examples/gate.sh");
  };
  Json baseline =
      Json::parse(run("inspect --arch gfx942 --format json --n 17 --kernel " + kernel).out);
  write("baseline.json", to_text(baseline));
  EXPECT_EQ(gate().exit_code, 0);
  baseline[0]["registers"] = baseline[0]["registers"].get<int>() - 1;
  write("baseline.json", to_text(baseline));
  const Ran ran = gate();
  EXPECT_EQ(ran.exit_code, 1);
  EXPECT_THAT(ran.out, HasSubstr("worse    registers from")) << ran.err;
}

// The stand-in ignores -MMD for device code, as clang does from version 21 on, and has the new
// offload driver as its default.
TEST_F(AmdCode, InspectWorksWithALaterClang) {
  const Ran ran = inspect_with_clang_behind(
      R"([[ "$*" != *--cuda-device-only* ]] || set -- --offload-new-driver "${@/#-MMD/-Qunused-arguments}")",
      "--variant matmul_mid");
  EXPECT_THAT(ran.column("arch"), AllAre("gfx942")) << ran.err;
}

TEST_F(AmdCode, InspectHonoursALimitOnWavesAndSurvivesACrashOnLineTables) {
  write("k.hip",
        "#include <hip/hip_runtime.h>\n"
        "__attribute__((amdgpu_waves_per_eu(1, 2))) __launch_bounds__(256)\n" +
            plain_kernel("mine"));
  const Ran ran = inspect_with_clang_behind(
      R"([[ " $* " != *" -g "* || " $* " == *" -E "* ]] || { echo "PLEASE submit a bug report" >&2; exit 1; })",
      "--kernel k.hip");
  EXPECT_THAT(ran.err, HasSubstr("has no source lines"));
  EXPECT_EQ(ran.record_of("mine")["waves_per_simd"], 2);
}

TEST_F(AmdCode, TheMfmaKernelHasTheShapeOfAFastOne) {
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

TEST_F(AmdCode, The16BitMfmaKernelHasTheShapeOfAFastOne) {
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

TEST_F(AmdCode, The8BitMfmaKernelHasTheShapeOfAFastOne) {
  if (!has_backend("cpu")) GTEST_SKIP() << "the cpu backend tells which form is launched";
  const Ran ran =
      run("inspect --variant matmul_mfma --arch gfx942 --dtype e4m3fnuz,i8 --scales block --format "
          "jsonl");
  ASSERT_EQ(ran.records().size(), 2) << ran.out << ran.err;
  for (const Json& code : ran.records()) {
    EXPECT_EQ(code.at("scratch_bytes"), 0) << code;
    EXPECT_GE(code.at("waves_per_simd"), 2) << code;
    const Json& mix = code.at("main_loop").at("mix");
    EXPECT_EQ(mix.at("matrix"), 64) << code;
    EXPECT_EQ(mix.at("global_memory"), 8 + 5) << "16-byte loads of the operands, and five scales";
    EXPECT_EQ(mix.at("shared_memory"), 24) << code;
  }
}

TEST_F(AmdCode, TheMfmaKernelKeepsThatShapeAtEachLayout) {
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

TEST_F(AmdCode, TheMfmaKernelsOtherPathsStayInRegisters) {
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

TEST_F(AmdCode, TheMfmaKernelForBatchesAndFusionStaysInRegisters) {
  if (!has_backend("cpu")) GTEST_SKIP() << "the cpu backend tells which form is launched";
  const Json code = run("inspect --variant matmul_mfma --arch gfx942 --format jsonl --n 128 "
                        "--batch-count 2 --bias n --activation gelu")
                        .records()
                        .at(0);
  EXPECT_EQ(code.at("kernel"), "matmul_mfma_full<128>");
  EXPECT_EQ(code.at("scratch_bytes"), 0);
  EXPECT_GE(code.at("waves_per_simd"), 2);
}

// At a beta other than 0, one wait for each entry of C would halve the speed at a short k.
TEST_F(AmdCode, TheMfmaKernelLoadsCInBatches) {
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

TEST_F(AmdCode, InspectShowsAUsersKernelUnderItsSourceLines) {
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

using NvidiaCode = RunnerTest;

TEST_F(NvidiaCode, InspectReadsSass) {
  if (!has_backend("cuda") || !has_backend("cpu") || !find_program("nvdisasm"))
    GTEST_SKIP() << "this needs nvcc, the cpu backend, and nvdisasm on the PATH";
  const Json code =
      run("inspect --variant matmul_mma --arch sm_90 --format jsonl").record_of("matmul_mma");
  EXPECT_EQ(code["kernel"], "matmul_mma<4, true>");
  EXPECT_EQ(code["main_loop"]["mix"]["matrix"], 32);
  EXPECT_EQ(code["blocks_per_unit"], 2);
  EXPECT_THAT(to_text(code["limited_by"]), HasSubstr("shared memory"));
}

TEST_F(NvidiaCode, RecordsAndInspectAgreeOnAGpu) {
  if (!has_device("gpu")) GTEST_SKIP() << "there is no gpu device";
  const Json resources = run("--device gpu --variant matmul_regtile --n 256 --format jsonl")
                             .record_of("matmul_regtile")["resources"];
  const Ran inspected = run("inspect --variant matmul_regtile --n 256 --format jsonl");
  if (contains(inspected.err, "toolkit has no")) GTEST_SKIP() << inspected.err;
  for (const char* field : {"kernel", "registers", "block_threads", "occupancy"})
    EXPECT_EQ(resources.at(field), inspected.record_of("matmul_regtile").at(field)) << field;
}

}  // namespace
}  // namespace gemmlab
