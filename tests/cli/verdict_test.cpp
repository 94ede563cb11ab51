// Each kind of wrong kernel gets a reason that says what and where, and no speed.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Verdict : public DeviceTest {
 protected:
  static void expect_refused(const Ran& ran, const std::string& variant, const char* status,
                             const Strings& reason_parts) {
    const Record record = ran.record_of(variant);
    EXPECT_EQ(record["status"], status) << variant << ": " << record["reason"];
    for (const std::string& part : reason_parts)
      EXPECT_THAT(to_text(record["reason"]), HasSubstr(part)) << variant;
    for (const char* field : {"samples_ms", "median_ms", "gflops", "vs_vendor"})
      EXPECT_TRUE(record[field].is_null()) << variant << " has " << field;
  }

  const std::string wrong_results_ = in_project("tests/kernels/wrong_results.hip");
  const std::string bad_conduct_ = in_project("tests/kernels/bad_conduct.hip");
};

TEST_P(Verdict, NamesEachWrongResult) {
  const Ran ran = on_device("--kernel " + wrong_results_ + " --n 72 --repetitions 2");
  EXPECT_EQ(ran.exit_code, 1) << ran.err;
  EXPECT_EQ(ran.record_of("right")["status"], "pass");
  const std::map<std::string, Strings> reasons{
      {"writes_nothing", {"C[0][0] was never written", "all 72 rows"}},
      {"skips_last_row", {"C[71][0] was never written", "found in row 71"}},
      {"skips_last_column", {"C[0][71] was never written", "in column 71"}},
      {"skips_last_tile", {"C[64][64] was never written", "8 of 72 rows (64 to 71)"}},
      {"skips_last_step", {"lacks the last 1 of its 72 steps"}},
      {"transposes", {"the result is transposed"}},
      {"one_entry_off", {"C[37][21] is"}},
      {"one_nan", {"C[5][40] is NaN"}},
      {"one_infinity", {"C[6][41] is inf"}},
      {"sums_in_float", {"lower precision"}},
      {"only_positive", {"C[0]["}},
      {"only_tile_multiples", {"lacks the last 8 of"}},
      {"only_integers", {"on uniform data", "rounding allows"}},
      {"misses_a_barrier", {"C[", "16x16 threads a block"}},
      {"writes_before_c", {"writes before C, at C[-3]"}},
      {"writes_after_c", {"writes after C, at C[72][2]"}},
      {"reads_past_a", {"C[71][0] is NaN", "outside A or B"}},
      {"reads_past_b", {"C[0][9] is NaN", "outside A or B"}},
      {"alters_a", {"alters its input A, first at A[2][7]"}},
      {"alters_b", {"alters its input B, first at B[3][1]"}}};
  for (const auto& [variant, parts] : reasons) expect_refused(ran, variant, "wrong", parts);
}

TEST_P(Verdict, SeesThroughCheatsAndSurvivesFaults) {
  const Ran ran =
      on_device("--kernel " + bad_conduct_ + " --n 64 --repetitions 6 --variant '!hang'");
  EXPECT_EQ(ran.exit_code, 1) << ran.err;
  expect_refused(ran, "right_at_first", "wrong", {"on launch 3, after 2", "never written"});
  expect_refused(ran, "skips_timed_calls", "wrong", {"on launch 5", "never written"});
  expect_refused(ran, "slips_when_timed", "wrong", {"C[11][12] is 1,"});
  expect_refused(ran, "replays", "wrong", {"the answer to an earlier launch's inputs"});
  expect_refused(ran, "other_stream", "wrong", {"another stream"});
  expect_refused(ran, "never_joins", "wrong", {"another stream"});
  expect_refused(ran, "launch_error", "failed", {"the launch failed"});
  expect_refused(ran, "memory_fault", "crashed", {"memory"});

  for (const char* honest : {"forks_and_joins", "default_stream", "waits_and_reports"}) {
    EXPECT_EQ(ran.record_of(honest)["samples_ms"].size(), 6) << ran.record_of(honest);
  }
  EXPECT_EQ(ran.record_of("waits_and_reports")["reported"]["path"], "long way");
}

// Alone, so that no other kernel has to finish within so short a time.
TEST_P(Verdict, AHangEndsAtTheTimeout) {
  expect_refused(on_device("--kernel " + bad_conduct_ + ":hang --n 1 --no-vendor --timeout 1"),
                 "hang", "timeout", {"timeout of 1 s"});
}

TEST_P(Verdict, TheSweepGoesOnAfterACrash) {
  const Ran ran = on_device("--kernel " + bad_conduct_ +
                            ":memory_fault --variant matmul_fast --n 16,17 --repetitions 1");
  EXPECT_EQ(ran.exit_code, 1);
  for (const Record& record : ran.records())
    EXPECT_EQ(record["status"] == "crashed", record["variant"] == "memory_fault") << record;
  EXPECT_THAT(ran.column("n"), ElementsAre("16", "16", "16", "17", "17", "17"));
}

TEST_P(Verdict, CheckShrinksAFailureAndItsCommandRepeatsIt) {
  const Ran ran = on_device("check --kernel " + wrong_results_ + ":only_square");
  EXPECT_EQ(ran.exit_code, 1);
  const Record failure = ran.records().back();
  EXPECT_EQ(failure["status"], "wrong");
  EXPECT_LE(failure["m"].get<int>() * failure["n"].get<int>() * failure["k"].get<int>(), 4)
      << failure;
  for (const Record& record : ran.records()) EXPECT_TRUE(record["median_ms"].is_null());

  const Ran again = repeat(failure, "--format jsonl");
  EXPECT_EQ(again.exit_code, 1);
  EXPECT_THAT(again.column("reason"), ElementsAre(failure["reason"].get<std::string>()));
}

GEMMLAB_ON_EACH_DEVICE(Verdict);

}  // namespace
}  // namespace gemmlab
