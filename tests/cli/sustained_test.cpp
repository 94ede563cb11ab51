// --sustained, and the commands that aim at energy.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Sustained : public CpuTest {};

TEST_F(Sustained, WithNoSensorThereIsASpeedAndAWordOnTheEnergy) {
  const Ran ran = on_cpu("--variant host_simd,vendor --n 48 --beta 0,2 --sustained 0.02");
  EXPECT_THAT(ran.column("status"), testing::Contains("pass"));
  EXPECT_EQ(ran.exit_code, 0) << ran.out;
  const Record record = ran.records().at(0);
  EXPECT_EQ(record["settings"]["sustained"], 0.02);
  EXPECT_GT(record["vs_paused"], 0);
  EXPECT_FALSE(record.contains("gflop_per_joule"));
  EXPECT_THAT(ran.err, HasSubstr("no energy or power sensor can be read"));
  expect_refusals({{"--sustained -1", "sustained must be between 0 and 3600"},
                   {"--sustained 1 --cache cold", "cold needs sustained: 0"},
                   {"tune --variant matmul_fast --aim energy", "no energy or power sensor"},
                   {"tune --aim enrgy", "did you mean 'energy'"}});
}

TEST_F(Sustained, EveryProblemStaysRight) {
  for (const std::string flags :
       {"stack_naive --stack-size 9 --batch 2", "transpose_naive --stack-size 9", "packed_naive",
        "matmul_batched --bias n --activation relu --batch-count 2"}) {
    EXPECT_THAT(
        on_cpu("--n 8 --repetitions 2 --sustained 0.01 --variant " + flags).column("status"),
        AllAre("pass"))
        << flags;
  }
}

class SustainedOnAGpu : public RunnerTest {};

TEST_F(SustainedOnAGpu, TheEnergyStandsBesideTheVendors) {
  if (!has_device("gpu")) GTEST_SKIP() << "there is no GPU";
  const Ran ran = run("--variant matmul_mid,vendor --n 2048 --sustained 1 --format jsonl");
  if (contains(ran.err, "no energy or power sensor")) GTEST_SKIP() << "it has no sensor";
  const Record record = ran.record_of("matmul_mid");
  const double watts = record["telemetry"]["power_w"];
  EXPECT_THAT(watts, AllOf(testing::Gt(20), testing::Lt(2000)));
  EXPECT_NEAR(record["gflop_per_joule"].get<double>() * watts / record["gflops"].get<double>(), 1,
              0.1);
  EXPECT_LT(record["efficiency_vs_vendor"], 1);
}

}  // namespace
}  // namespace gemmlab
