// Configs with `cases`, through each command that takes one.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class ConfigCases : public CpuTest {
 protected:
  void SetUp() override {
    CpuTest::SetUp();
    write("c.yaml", R"(repetitions: 1
cases:
  - {variant: matmul_naive, shape: 5x6x7, layout: rcr, seed: 7, params: {block: 4}}
  - {variants: [stack_naive], m: 3, stack_size: 9}
  - {problem: transpose, m: 4, stack_size: 5, variants: [transpose_naive]}
)");
  }

  [[nodiscard]] Strings problems_of(const std::string& arguments) const {
    const Ran ran = on_cpu(arguments);
    EXPECT_EQ(ran.exit_code, 0) << ran.err;
    Strings problems;
    for (const std::string& problem : ran.column("problem")) add_once(problems, problem);
    return problems;
  }
};

TEST_F(ConfigCases, AVariantLeavesOutTheCasesThatItDoesNotFit) {
  for (const std::string command : {"--config c.yaml --dry-run ", "check --config c.yaml "}) {
    EXPECT_THAT(problems_of(command), ElementsAre("gemm", "stack", "transpose"));
    EXPECT_THAT(problems_of(command + "--variant stack_naive,vendor"), ElementsAre("stack"));
    EXPECT_THAT(problems_of(command + "--variant 'transpose_n*,matmul_naive'"),
                ElementsAre("gemm", "transpose"));
  }
  EXPECT_THAT(problems_of("--config c.yaml --dry-run --variant vendor"),
              ElementsAre("gemm", "stack", "transpose"));
  EXPECT_THAT(
      problems_of("--dry-run --variant stack_naive --config " + in_project("configs/stacks.yaml")),
      ElementsAre("stack"));
}

TEST_F(ConfigCases, AVariantThatFitsNoneIsRefused) {
  const Ran ran = on_cpu("--config c.yaml --variant stack_naive,packed_naive");
  EXPECT_EQ(ran.exit_code, 2);
  EXPECT_THAT(ran.err, HasSubstr("'packed_naive' is for the problem packed"));
}

TEST_F(ConfigCases, CheckRepeatsAFailureWithItsCasesOwnSeed) {
  write("wrong.yaml", "kernel: " + (kProject / "tests/kernels/wrong_results.hip").string() +
                          ":only_tile_multiples\ncases: [{n: 5, seed: 7}]");
  EXPECT_THAT(on_cpu("check --config wrong.yaml").column("repeat"),
              ElementsAre(HasSubstr("--seed 7")));
}

TEST_F(ConfigCases, InspectShowsTheCodeOfEach) {
  if (!has_backend("hip")) GTEST_SKIP() << "the hip backend was not built";
  const Ran ran = run("inspect --config c.yaml --arch gfx942 --format jsonl");
  EXPECT_THAT(ran.column("variant"), ElementsAre("matmul_naive", "stack_naive", "transpose_naive"));
  EXPECT_EQ(ran.record_of("matmul_naive")["layout"], "rcr");
  EXPECT_EQ(ran.record_of("matmul_naive")["block_threads"], 16);
}

}  // namespace
}  // namespace gemmlab
