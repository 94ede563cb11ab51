// The shipped kernels.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

// batch_test.cpp and scaled_test.cpp have the rest.
const std::string kPlainCheck = "check --batch-count 1 --bias none --activation none ";
const std::string kOneOf8Bits = " --dtype f64,f32,i32,f16,bf16,e4m3fnuz";
// Types of one size share their kernels' code for edges and pitches.
const std::string kOneOfEachSize = " --dtype f64,i32,bf16,e4m3fnuz";

class Variants : public DeviceTest {
 protected:
  // Skips are for what this device lacks, never for a shape.
  static void expect_all_right(const Ran& ran) {
    EXPECT_EQ(ran.exit_code, 0) << ran.err;
    for (const Record& record : ran.records()) {
      if (record["status"] == "pass") continue;
      EXPECT_EQ(record["status"], "skipped") << record;
      EXPECT_THAT(to_text(record["reason"]),
                  testing::ContainsRegex("written for|has no [a-z0-9]+ form|row-major C|cuBLASLt "
                                         "has no|C \\+= A B|scratchpad|was not "
                                         "found|it needs (gfx|sm_)|ARCH="))
          << record;
    }
    EXPECT_EQ(ran.record_of("matmul_regtile")["status"], "pass");
  }
};

TEST_P(Variants, PassOnAwkwardShapesPitchesAndData) {
  // On the CPU, matmul_auto only repeats another kernel. The next test runs it there.
  const Ran ran = on_device(kPlainCheck + "--no-access-checks" + kOneOfEachSize +
                            (GetParam() == "cpu" ? " --variant '!matmul_auto'" : ",f32"));
  expect_all_right(ran);
  Strings shapes;
  for (const Record& record : ran.records()) add_once(shapes, shape_text(record));
  EXPECT_THAT(shapes, testing::IsSupersetOf({"1x1x1", "15x15x15", "17x17x17", "127x127x127",
                                             "129x129x129", "131x67x257"}));
  EXPECT_THAT(ran.column("dtype"), testing::IsSupersetOf({"f64", "i32", "bf16"}));
}

TEST_P(Variants, PassWithEveryBuiltParameter) {
  // The 16-bit kernels and the others have no parameters, so the test above covers them.
  expect_all_right(on_device(
      kPlainCheck +
      "--no-access-checks --variant matmul_naive,matmul_mid,matmul_fast,matmul_regtile,matmul_mfma,"
      "matmul_mma,matmul_auto --dtype f64,f32,i32 --shapes 1x1x1,7x9x33,65x63x31,130x131x97 "
      "--alpha -2 --beta 3 --pad 0,3 --inputs uniform "
      "--block 5,32 --tile 8,32 --set tile_m=64,128 --set tile_n=64,128 --set stages=3"));
}

TEST_P(Variants, RaiseNoAlarmInTheAccessChecks) {
  if (GetParam() != "cpu") GTEST_SKIP() << "only the cpu backend sees each access";
  const std::string flags = kPlainCheck + "--inputs uniform --threads 1 ";
  const Ran gemms =
      on_device(flags +
                "--variant 'matmul_*,!matmul_auto' --shapes 7x9x33,130x70x70,1x70x300 "
                "--alpha -2 --beta 3 --pad 0,1 --layout rrr,ccr" +
                kOneOfEachSize);
  const Ran others =
      on_device(flags + "--variant 'stack_*,transpose_*,packed_*' --shapes 23x23x23");
  for (const Ran* ran : {&gemms, &others}) {
    for (const Record& record : ran->records()) {
      if (record["status"] == "skipped") continue;
      EXPECT_EQ(record.value("findings", Json()), Json::array()) << record;
    }
  }
  EXPECT_EQ(gemms.record_of("matmul_mfma")["status"], "pass");
  EXPECT_EQ(others.record_of("stack_fast")["status"], "pass");
}

TEST_P(Variants, DoNotReadCAtBetaZero) {
  expect_all_right(
      on_device(kPlainCheck +
                "--no-access-checks --shapes 128x128x20,37x29x11 --inputs nan_c --alpha 1 "
                "--beta 0 --pad 0" +
                kOneOf8Bits));
}

TEST_P(Variants, TakeMoreRowsThanOneGridHolds) {
  const Ran ran =
      on_device("--variant matmul_naive --block 1 --shapes 70000x2x2 --repetitions 1 --warmup 0");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass"));
}

GEMMLAB_ON_EACH_DEVICE(Variants);

using ShippedConfigs = CpuTest;

TEST_F(ShippedConfigs, Mi300FallsBackToTheCpuAndSaysSo) {
  if (has_device("gpu")) GTEST_SKIP() << "there is a GPU";
  const Ran ran = run("--format jsonl --config " + in_project("configs/mi300.yaml"));
  EXPECT_EQ(ran.exit_code, 0);
  EXPECT_THAT(ran.err, AllOf(HasSubstr("no GPU found"), HasSubstr("n: 256")));
  const Record mfma = ran.record_of("matmul_mfma");
  EXPECT_EQ(mfma["status"], "pass");
  EXPECT_EQ(mfma["n"], 256);
  EXPECT_EQ(mfma["samples_ms"].size(), 3);
  EXPECT_EQ(mfma["emulated"], true);
  EXPECT_TRUE(mfma["gflops"].is_null() && mfma["vs_vendor"].is_null());
}

TEST_F(ShippedConfigs, NoVariantsTagIsBuriedInAComment) {
  for (const auto& file : fs::recursive_directory_iterator(kProject / "variants")) {
    if (!file.is_regular_file()) continue;
    for (const std::string& line : split(read_file(file), '\n'))
      EXPECT_TRUE(line.starts_with("// gemmlab:") ||
                  !(contains(line, "backends=") || contains(line, " step=")))
          << file;
  }
}

TEST_F(ShippedConfigs, AVariantFileWorksAsACopy) {
  const std::string flags = " --n 8 --repetitions 1 --no-vendor";
  fs::copy(kProject / "variants/gemm/snitch/snitch_ssr.cpp", path("mine.cpp"));
  EXPECT_THAT(on_cpu("--kernel mine.cpp" + flags).column("status"), AllAre("pass"));
}

TEST_F(ShippedConfigs, AllAreValid) {
  for (const auto& file : fs::directory_iterator(kProject / "configs")) {
    // A stack kernel is compiled for each shape, even in a dry run.
    const Ran ran = on_cpu("--dry-run --config " + shell_line({file.path().string()}) +
                           (file.path().stem() == "stacks" ? " --shapes 23x23x23" : ""));
    EXPECT_EQ(ran.exit_code, 0) << file << ran.err;
    EXPECT_FALSE(ran.records().empty()) << file;
  }
}

}  // namespace
}  // namespace gemmlab
