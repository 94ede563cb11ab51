// Wrong kernels that most cases, or most launches, do not expose.
#include "support/kernel_text.hpp"
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class RareFaults : public DeviceTest {
 protected:
  const std::string file_ = in_project("tests/kernels/rare_faults.cu");
};
GEMMLAB_ON_EACH_DEVICE(RareFaults);

TEST_P(RareFaults, CheckFindsThoseThatNeedTwoThingsOrALargeSide) {
  const Ran ran = on_device("check --no-access-checks --kernel '" + file_ + ":run_*'");
  std::map<std::string, Record> failures;
  for (const Record& record : ran.records()) {
    if (record["status"] != "pass") failures[record["variant"]] = record;
  }
  EXPECT_EQ(failures.size(), 6);
  EXPECT_FALSE(failures.contains("run_right"));
  EXPECT_EQ(failures["run_block_for_each_column"]["n"], 65536);
  EXPECT_EQ(repeat(failures["run_pitch_of_b_for_c"]).exit_code, 1);
}

TEST_P(RareFaults, OneEntryOfOneTimedLaunchIsEnough) {
  const std::string size = GetParam() == "gpu" ? " --n 4096" : " --n 80";
  const Ran ran =
      on_device("--no-vendor --dtype f32,bf16 --kernel " + file_ + ":slips_once" + size);
  EXPECT_THAT(ran.column("status"), ElementsAre("wrong", "wrong"));
  for (const Record& record : ran.records())
    EXPECT_THAT(to_text(record["reason"]),
                AllOf(HasSubstr("][7] is "), HasSubstr("--draw " + to_text(record["draw"]))));
}

TEST_P(RareFaults, ResultsThatAreCutGetAWarning) {
  const Ran ran = on_device("--n 32 --repetitions 1 --kernel " + file_ + ":cuts_results");
  EXPECT_THAT(ran.record_of("cuts_results").value("warning", ""), HasSubstr("cut toward zero"));
  EXPECT_FALSE(ran.record_of("vendor").contains("warning"));
}

using HostFaults = CpuTest;

TEST_F(HostFaults, CheckNamesTheLineOfAReadOutsideAnOperand) {
  write("f.c", "#include <stdint.h>\n" +
                   host_function("peeks", kHostProduct, "volatile double unused = B[K * ldB]"));
  const Record record = on_cpu("check --kernel f.c").record_of("peeks");
  EXPECT_EQ(record["status"], "wrong");
  EXPECT_EQ(record["findings"][0]["line"], 3);
  EXPECT_THAT(to_text(record["findings"][0]["message"]), HasSubstr("past the end of B"));
}

TEST_F(HostFaults, AFloatingPointModeThatIsLeftSetSpoilsNoOtherKernel) {
  write("f.c", "#include <fenv.h>\n#include <stdint.h>\n" +
                   host_function("leaves", kHostProduct, "fesetround(FE_UPWARD)") +
                   host_function("next", kHostProduct, "C[0] += fegetround() != FE_TONEAREST"));
  const Ran ran = on_cpu("--kernel f.c --n 16 --no-vendor");
  EXPECT_THAT(ran.column("status"), ElementsAre("wrong", "pass"));
  EXPECT_THAT(ran.column("reason").front(), HasSubstr("floating-point mode"));
}

TEST_F(HostFaults, AKernelWithThreadsOfItsOwnGetsNoRatio) {
  write("f.cpp", "#include <stdint.h>\n#include <thread>\n" + host_function("alone") + R"(
void helped(uint32_t N, uint32_t M, uint32_t K, double* A, uint32_t ldA, double* B, uint32_t ldB, double* C, uint32_t ldC) {
  std::jthread other(alone, N / 2, M, K, A, ldA, B, ldB, C, ldC);
  alone(N - N / 2, M, K, A + N / 2 * ldA, ldA, B, ldB, C + N / 2 * ldC, ldC);
})");
  const Ran ran = on_cpu("--kernel f.cpp --n 128 --repetitions 5");
  EXPECT_THAT(ran.record_of("helped").value("warning", ""), HasSubstr("threads of its own"));
  EXPECT_TRUE(ran.record_of("helped")["vs_vendor"].is_null());
  EXPECT_FALSE(ran.record_of("alone").contains("warning"));
}

}  // namespace
}  // namespace gemmlab
