// int32 products, and the problem `packed`.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Integers : public DeviceTest {
 protected:
  const std::string wrong_ = " --kernel " + in_project("tests/kernels/wrong_integers.hip");
  // 131072 products of -128 and -128 make 2^31.
  const std::string past_overflow_ =
      " --shapes 4x4x132000 --inputs extreme --repetitions 1 --warmup 0 --timeout 600";

  void skip_without_int8_units() const {
    const std::string name = "--variant matmul_limbs --n 1 --dry-run";
    if (on_device(name).records().at(0)["would_run"] != true)
      GTEST_SKIP() << "this GPU has no form of matmul_limbs";
  }
};

TEST_P(Integers, PackedKernelsPassAtEveryWidthAndSign) {
  const Ran ran = on_device("check --no-access-checks --problem packed");
  EXPECT_EQ(ran.exit_code, 0) << ran.out;
  std::set<std::string> passed;
  for (const Record& record : ran.records()) {
    if (record["status"] == "pass" && record["variant"] == "packed_fragment")
      passed.insert(to_text({record["bits"], record["signed"]}));
  }
  EXPECT_EQ(passed.size(), 6);
}

TEST_P(Integers, LimbsWrapWhereAnAccumulatorCouldSaturate) {
  skip_without_int8_units();
  if (IsSkipped()) return;
  EXPECT_THAT(on_device("--variant matmul_limbs" + past_overflow_).column("status"),
              ElementsAre("pass"));
  // The emulation takes seconds for each of these.
  const std::string forms = GetParam() == "cpu" ? " --bits 8" : " --bits 4,8,16 --signed 0,1";
  EXPECT_THAT(on_device("--variant packed_tensor" + forms + past_overflow_).column("status"),
              AllAre("pass"));
}

TEST_P(Integers, ExtremeInputsCatchASaturatingAccumulator) {
  const std::string kernel = wrong_ + ":saturating --no-vendor";
  EXPECT_THAT(on_device(kernel + past_overflow_).column("status"), ElementsAre("wrong"));
  EXPECT_THAT(on_device(kernel + " --shapes 4x4x132000 --repetitions 1").column("status"),
              ElementsAre("pass"));
}

TEST_P(Integers, MistakesInUnpackingAreCaught) {
  const Ran ran = on_device(wrong_ + " --problem packed --bits 4 --shapes 5x11x7 --no-vendor");
  EXPECT_EQ(ran.exit_code, 1);
  EXPECT_EQ(ran.record_of("right")["status"], "pass");
  for (const char* name : {"top_entry_signed", "rows_start_on_words", "no_c"}) {
    EXPECT_THAT(to_text(ran.record_of(name)["reason"]), HasSubstr(": D[")) << name;
    EXPECT_TRUE(ran.record_of(name)["median_ms"].is_null());
  }
  EXPECT_THAT(to_text(ran.record_of("in_place")["reason"]), HasSubstr("alters its input C"));
}

GEMMLAB_ON_EACH_DEVICE(Integers);

using ProblemKeys = CpuTest;

TEST_F(ProblemKeys, StandBesideTheSizesAndTellCasesApart) {
  const std::string sweep = "--variant packed_naive --n 8 --bits 4,16 --signed --output r.jsonl";
  const Ran ran = on_cpu(sweep);
  EXPECT_THAT(ran.column("problem"), AllAre("packed"));
  EXPECT_THAT(ran.column("bits"), ElementsAre("4", "16"));
  EXPECT_THAT(ran.column("signed"), AllAre("true"));
  EXPECT_THAT(on_cpu(sweep + " --resume --bits 8").column("bits"), ElementsAre("4", "16", "8"));
  EXPECT_THAT(run("compare r.jsonl r.jsonl").out,
              HasSubstr("packed_naive block=16 at packed i32 8x8x8 bits=16 signed=true"));
}

TEST_F(ProblemKeys, SurviveTuning) {
  ASSERT_EQ(on_cpu("tune --variant packed_naive --n 8 --bits 4 --signed true").exit_code, 0);
  EXPECT_THAT(on_cpu("--config tuned.yaml").column("bits"), ElementsAre("4"));
  EXPECT_THAT(on_cpu("check --config tuned.yaml").column("signed"), AllAre("true"));
}

TEST_F(ProblemKeys, AreRefusedWhereTheyMeanNothing) {
  expect_refusals(
      {{"--bits 4", "--bits: bits is for the problem packed, and this is gemm"},
       {"--problem packed --bits 5", "bits must be 4, 8 or 16, not 5"},
       {"--problem packed --signed maybe", "signed must be true or false"},
       {"--problem packed --alpha 2", "alpha is for the problem gemm, and this is packed"},
       {"--problem gemm --variant packed_naive", "is for the problem packed"}});
}

}  // namespace
}  // namespace gemmlab
