// DBCSR's command lines.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

using testing::MatchesRegex;

class AccBench : public CpuTest {
 protected:
  static std::string rate(const std::string& label, const std::string& unit) {
    return label + ": [0-9]+\\.[0-9] ms [0-9]+\\.[0-9] " + unit + "\n";
  }
  [[nodiscard]] bool times_the_host() const {
    return on_cpu("--problem stack --variant vendor --dry-run").records().at(0)["would_run"] ==
           true;
  }
  [[nodiscard]] std::string first_line(const std::string& arguments) const {
    return split(run("CHECK=0 " + arguments).out, '\n').at(0);
  }
};

TEST_F(AccBench, SmmPrintsDbcsrsLines) {
  const Ran ran = run("acc_bench_smm 0 160 5 13 5");
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(
      ran.out,
      MatchesRegex("acc_bench_smm 3 160 5 13 5 10 100 100\ntypename \\(id=3\\): double\n" +
                   rate("copy-in", "GB/s") + rate("transpose", "GFLOPS/s") +
                   rate("device", "GFLOPS/s") + (times_the_host() ? rate("host", "GFLOPS/s") : "") +
                   "max.error: [^\n]+\nerrors: 0\n"));
}

TEST_F(AccBench, TransPrintsDbcsrsLinesThroughItsLink) {
  const Ran ran = run("4 50 5 13 2", kRunner.parent_path() / "acc_bench_trans");
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(ran.out,
              MatchesRegex(".*/acc_bench_trans 4 50 5 13\ntypename \\(id=3\\): double\n" +
                           rate("copy-in", "GB/s") + rate("device", "GB/s") +
                           (times_the_host() ? rate("host", "GB/s") : "") + "errors: 0\n"));
}

TEST_F(AccBench, ArgumentsDefaultAsInDbcsr) {
  EXPECT_EQ(first_line("acc_bench_smm -1 32 5 13"), "acc_bench_smm 3 32 5 13 5 2 20 20");
  EXPECT_EQ(first_line("acc_bench_smm 2 32 5x13x5 99 0 7"), "acc_bench_smm 2 32 5 13 5 32 320 7");
  EXPECT_EQ(first_line("acc_bench_smm 1x1x1 3"), "acc_bench_smm 3 30000 1 1 1 3 30 30");
  EXPECT_EQ(first_line("acc_bench_trans 0 8"), "acc_bench_trans 5 8 23 23");
}

TEST_F(AccBench, CheckZeroSkipsTheHostButNeverTheVerdict) {
  EXPECT_THAT(run("CHECK=0 acc_bench_smm 0 32").out,
              AllOf(HasSubstr("device: "), Not(HasSubstr("host: "))));
  const Ran ran = run("CHECK=0 acc_bench_smm 0 32 5 --kernel " +
                      in_project("tests/kernels/wrong_stacks.hip:last_entry"));
  EXPECT_EQ(ran.exit_code, 1);
  EXPECT_THAT(ran.out, AllOf(HasSubstr("errors: 1\n"), Not(HasSubstr("GFLOPS"))));
  EXPECT_THAT(ran.err, HasSubstr("FAILED"));
}

TEST_F(AccBench, BadInputIsAnError) {
  for (const auto& [arguments, message] : std::map<std::string, std::string>{
           {"acc_bench_smm 0 many", "stack_size must be a number, not 'many'"},
           {"acc_bench_smm 0 0 5x13", "m must be a number"},
           {"acc_bench_smm 0 0 81", "at most 80"},
           {"acc_bench_trans 1 2 3 4 5 6", "at most these arguments"},
           {"CHECK=yes acc_bench_smm", "CHECK must be a number"},
           {"DEVICE=99 acc_bench_trans", "DEVICE in the environment"}}) {
    const Ran ran = run(arguments);
    EXPECT_EQ(ran.exit_code, 2) << arguments;
    EXPECT_THAT(ran.err, HasSubstr(message));
    EXPECT_EQ(ran.out, "");
  }
}

}  // namespace
}  // namespace gemmlab
