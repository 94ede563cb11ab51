// The problems `stack` and `transpose`.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Stacks : public DeviceTest {
 protected:
  const std::string wrong_ = " --kernel " + in_project("tests/kernels/wrong_stacks.hip");
};

TEST_P(Stacks, ShippedKernelsPassOnAwkwardStacks) {
  const Ran ran = on_device("check --no-access-checks --variant 'stack_*,transpose_*'");
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(ran.column("status"), AllAre("pass"));
  EXPECT_THAT(ran.column("sorted"), testing::Contains("false"));
  EXPECT_THAT(ran.column("dtype"), testing::Contains("f32"));
  EXPECT_THAT(ran.column("m"), testing::Contains("80"));
}

TEST_P(Stacks, EachUnitIsRightInBatches) {
  const Ran ran = on_device(
      "--variant stack_fast --shapes 5x13x5,80x33x79 --stack_size 21 --nc 4 --arch sm_90 "
      "--set matrix=0,1 --set group=0,5 --batch 3 --repetitions 1 --warmup 0");
  EXPECT_THAT(ran.column("status"), AllOf(testing::SizeIs(8), AllAre("pass")));
  EXPECT_THAT(ran.column("reported"), testing::Contains(HasSubstr("vector")));
  EXPECT_THAT(ran.column("reported"), testing::Contains(HasSubstr("ma\"")));
}

// The host's threads share the blocks, and all of them need the values of the latest launch.
TEST_P(Stacks, ManyBlocksAreJudgedOnEachLaunchsOwnValues) {
  const Ran ran = on_device(
      "--variant stack_fast --m 13 --stack_size 1000 --nc 500 --repetitions 9 --warmup 0 "
      "--no-vendor --arch sm_90");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass")) << ran.out;
}

TEST_P(Stacks, MistakesGetNoSpeed) {
  const std::string common =
      wrong_ + " --problem stack --shapes 5x7x3 --stack_size 200 --no-vendor";
  const Ran ran = on_device(common + " --batch 4 --sorted false");
  EXPECT_EQ(ran.exit_code, 1);
  ASSERT_EQ(ran.records().size(), 8);
  for (const Record& record : ran.records()) {
    const bool is_right = record["variant"] == "right";
    EXPECT_EQ(record["status"], is_right ? "pass" : "wrong") << record;
    EXPECT_EQ(record["median_ms"].is_null(), !is_right);
    EXPECT_EQ(record["errors"] == 0, is_right);
  }
  EXPECT_EQ(ran.record_of("in_float")["cause"], "lower_precision");
  EXPECT_EQ(ran.record_of("last_entry")["errors"], 1);
  EXPECT_THAT(to_text(ran.record_of("last_entry")["reason"]), HasSubstr("1 of 12 blocks"));
  EXPECT_EQ(on_device(common).record_of("needs_sorting")["status"], "pass");
}

TEST_P(Stacks, ATransposeMustFollowItsStackAndItsShape) {
  const auto status_with = [&](const std::string& keys) {
    return on_device(wrong_ + ":swaps --stack_size 9 " + keys).record_of("swaps")["status"];
  };
  EXPECT_EQ(status_with("--m 5 --batch 4"), "pass");
  EXPECT_EQ(status_with("--m 5 --n 6"), "wrong");
  EXPECT_EQ(status_with("--m 5 --offset 2"), "wrong");
  EXPECT_EQ(status_with("--m 5 --padded"), "wrong");
  EXPECT_THAT(to_text(on_device(wrong_ + ":once_a_batch --stack_size 9 --m 5 --batch 5")
                          .record_of("once_a_batch")["reason"]),
              HasSubstr("between batches"));
}

GEMMLAB_ON_EACH_DEVICE(Stacks);

using StackKeys = CpuTest;

TEST_F(StackKeys, HaveDbcsrsDefaults) {
  const auto keys_with = [&](const std::string& arguments) {
    const Record record = on_cpu("--dry-run --variant stack_naive " + arguments).records().at(0);
    std::vector<int> values;
    for (const char* key : {"stack_size", "m", "n", "k", "nc", "na", "nb"})
      values.push_back(record.at(key).get<int>());
    return values;
  };
  EXPECT_THAT(keys_with(""), ElementsAre(30000, 23, 23, 23, 1875, 18750, 18750));
  EXPECT_THAT(keys_with("--m 5 --n 13 --stack-size 7 --nc 9 --nb 2"),
              ElementsAre(7, 5, 13, 5, 7, 70, 2));
  EXPECT_THAT(on_cpu("--problem stack --m 81").err, HasSubstr("sides of at most 80"));
  EXPECT_THAT(on_cpu("--problem stack --na 9000000").err, HasSubstr("32-bit offsets"));
  EXPECT_THAT(on_cpu("--problem stack --batch 2 --cache cold").err, HasSubstr("needs batch: 1"));
  EXPECT_THAT(on_cpu("--variant stack_naive --dtype f32 --shapes 1x1x80 --nc 1").err,
              HasSubstr("f32 cannot be checked"));
  EXPECT_THAT(on_cpu("--batch 50").err, HasSubstr("batch is for the problem stack or transpose"));
}

TEST_F(StackKeys, TheHostsLibraryIsTheBaselineAndRecordsHaveTheCopyIn) {
  const Ran ran = on_cpu(
      "--problem stack --variant vendor --m 5 --n 13 --stack_size 500 --threads 1,3 --sorted "
      "false");
  if (contains(ran.err, "was not found")) GTEST_SKIP() << "neither LIBXSMM nor OpenBLAS was found";
  ASSERT_THAT(ran.column("status"), ElementsAre("pass", "pass"));
  const Record record = ran.records()[1];
  EXPECT_EQ(record["emulated"], false);
  EXPECT_NEAR(record["gflops"].get<double>() * record["median_ms"].get<double>() * 1e6,
              2 * 5 * 13 * 5 * 500, 1e-3);
  EXPECT_NEAR(record["copy_in_gbs"].get<double>() * record["copy_in_ms"].get<double>() * 1e6,
              8 * 310 * (5 * 5 + 5 * 13) + 12 * 500, 1e-3);
}

}  // namespace
}  // namespace gemmlab
