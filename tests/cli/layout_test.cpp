// Row-major and column-major operands.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

const std::string kEveryLayout = " --layout rrr,rrc,rcr,rcc,crr,crc,ccr,ccc ";

Strings layouts_in(const Ran& ran) {
  Strings layouts;
  for (const Record& record : ran.records()) add_once(layouts, record["settings"]["layout"]);
  return layouts;
}

using ShippedLayouts = DeviceTest;

TEST_P(ShippedLayouts, TheLadderRunsAtTheCommonOnes) {
  const Ran ran = on_device("--config " + in_project("configs/h100.yaml") +
                            " --layout rrr,rcr,ccc --arch sm_90 --n 72 --repetitions 2");
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(layouts_in(ran), ElementsAre("rrr", "rcr", "ccc"));
  for (const Record& record : ran.records()) {
    const bool is_old = !contains(Strings{"matmul_naive", "matmul_mma", "vendor"},
                                  record["variant"].get<std::string>());
    if (is_old && record["settings"]["layout"] == "rcr") {
      EXPECT_EQ(record["reason"], "it needs the layout rrr or ccc, and this is rcr");
    } else if (record["variant"] != "vendor" && record["backend"] != "hip") {
      EXPECT_EQ(record["status"], "pass") << record;
    }
  }
}

TEST_P(ShippedLayouts, AllEightPassAtAnyPitchAndScalars) {
  const Ran ran = on_device(
      "check --no-access-checks --variant "
      "matmul_naive,matmul_auto,matmul_mma,matmul_mfma,host_simd,vendor "
      "--shapes 1x1x1,3x131x17,67x5x33 --pad 0,1 --alpha 3 --beta -2 --inputs normal --threads 1 "
      "--dtype f64,f32,i32,f16,bf16 --batch-count 1 --bias none --activation none" +
      kEveryLayout);
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(layouts_in(ran), testing::SizeIs(8));
  for (const Record& record : ran.records()) {
    if (record["status"] == "pass") continue;
    EXPECT_THAT(to_text(record["reason"]),
                testing::ContainsRegex("written for|was not found|has no [a-z0-9]+ form"))
        << record;
  }
}

GEMMLAB_ON_EACH_DEVICE(ShippedLayouts);

class Layouts : public CpuTest {
 protected:
  [[nodiscard]] Ran ours(const std::string& name, const std::string& arguments,
                         const std::string& command = "") const {
    return on_cpu(command + " --no-vendor --repetitions 1 --kernel " +
                  in_project("tests/kernels/layouts.hip:" + name) + " " + arguments);
  }
  [[nodiscard]] std::string reason_of(const std::string& name, const std::string& arguments) const {
    return to_text(ours(name, arguments).record_of(name)["reason"]);
  }
};

// A kernel and a verdict that shared a misreading would agree with each other, but not with this.
TEST_F(Layouts, TheLettersMeanWhatTheManualSays) {
  write("k.hip", R"(#include <gemmlab/gemm.hpp>
    static const gemmlab::Variant<gemmlab::LayoutGemm<double>> variant{
      {.name = "by_hand", .host = true, .layouts = {"rcr", "ccc"}}, [](const gemmlab::Shape&, const gemmlab::Params&) {
        return [](const gemmlab::LayoutGemm<double>& g, hipStream_t) {
          const bool fortran = g.layout.name() == "ccc";
          for (int i = 0; i < 3; ++i) for (int j = 0; j < 5; ++j) {
            double sum = 0;
            for (int l = 0; l < 7; ++l) sum += g.a[fortran ? l * 4 + i : i * 8 + l] * g.b[j * 8 + l];
            g.c[fortran ? j * 4 + i : i * 6 + j] = sum;
          } }; }};)");
  EXPECT_THAT(
      on_cpu("--kernel k.hip --no-vendor --shapes 3x5x7 --pad 1 --layout rcr,col").column("status"),
      ElementsAre("pass", "pass"));
}

TEST_F(Layouts, EachHoldsTheSameMatrices) {
  // At 509 rows, the large entries of exact data would all fall in one row of a column-major A.
  const Ran ran = on_cpu(
      "--variant host_simd --dtype f32 --shapes 509x7x1100 --beta 1 --repetitions 1 --no-vendor "
      "--layout rrr,rcr,crr,ccr");
  EXPECT_THAT(ran.column("status"), AllAre("pass"));
  EXPECT_THAT(ran.column("checksum"), AllAre(ran.column("checksum").at(0).c_str()));
}

TEST_F(Layouts, AnOldVariantServesColumnMajorWithItsLimitsSwapped) {
  EXPECT_THAT(
      ours("row_pairs", "--shapes 6x3x5,3x6x5 --pad 2 --beta 3 --layout row,col").column("reason"),
      ElementsAre("null", HasSubstr("n to be a multiple of 2"),
                  HasSubstr("m to be a multiple of 2"), "null"));
  EXPECT_THAT(reason_of("misdeclared", "--n 4"), HasSubstr("must be a LayoutGemm"));
}

TEST_F(Layouts, AVariantRunsInItsOwnUnlessOneIsGiven) {
  EXPECT_THAT(layouts_in(ours("linear_layer", "--n 9")), ElementsAre("rcr"));
  EXPECT_THAT(layouts_in(ours("linear_layer", "--n 9", "check")), ElementsAre("rcr"));
  EXPECT_THAT(ours("linear_layer", "--shapes 5x9x7 --layout rrr,rcc").column("status"),
              ElementsAre("skipped", "pass"));
  EXPECT_THAT(ours("any_layout", "--shapes 5x9x7 --beta 2" + kEveryLayout).column("status"),
              AllAre("pass"));
}

TEST_F(Layouts, FaultsAreNamedInTheMatricesOwnRowsAndColumns) {
  EXPECT_THAT(reason_of("past_a_column", "--shapes 5x9x7 --pad 1 --layout rrc"),
              HasSubstr("padding of C, at C[5][2]"));
  EXPECT_THAT(reason_of("writes_to_a", "--shapes 5x9x7 --layout crr"),
              HasSubstr("first at A[1][3]"));
}

TEST_F(Layouts, CheckTriesEachThatAVariantDeclaresAndRepeatsTheFailure) {
  const Ran ran = ours("b_as_rows", "", "check");
  EXPECT_EQ(ran.exit_code, 1);
  const Record failure = ran.records().back();
  EXPECT_THAT(failure.at("repeat").get<std::string>(), HasSubstr("--layout rcr"));
  EXPECT_EQ(repeat(failure).exit_code, 1);
  EXPECT_EQ(on_cpu("check --variant matmul_mid --n 5 --fail-on-skip").exit_code, 0);
}

TEST_F(Layouts, ARecordWithoutOneIsRowMajor) {
  const std::string sweep =
      "--variant host_baseline --no-vendor --n 4 --repetitions 1 --output r.jsonl ";
  Record old = on_cpu(sweep).record_of("host_baseline");
  ASSERT_EQ(old["settings"].erase("layout"), 1);
  write("r.jsonl", to_text(old) + "\n");
  write("old.jsonl", to_text(old) + "\n");
  EXPECT_THAT(on_cpu(sweep + "--resume --layout rrr,ccc").err, HasSubstr("1 cases are done"));
  EXPECT_THAT(run("compare old.jsonl r.jsonl --format jsonl").column("verdict"),
              ElementsAre("tie", "new"));

  ASSERT_EQ(run("merge old.jsonl r.jsonl --output all.csv").exit_code, 0);
  EXPECT_THAT(split(read_file(path("all.csv")), '\n'),
              ElementsAre(HasSubstr(",fpu_use,layout,"), HasSubstr(",rrr"), HasSubstr(",ccc"), ""));
  ASSERT_EQ(run("report r.jsonl").exit_code, 0);
  EXPECT_THAT(read_file(path("report.html")), HasSubstr(" layout=ccc</text>"));
}

TEST_F(Layouts, TuneKeepsAWinnerForEach) {
  ASSERT_EQ(on_cpu("tune --variant matmul_naive --n 6 --block 2,4 --layout rrr,rcr --repetitions 1")
                .exit_code,
            0);
  EXPECT_THAT(layouts_in(on_cpu("--config tuned.yaml")), ElementsAre("rrr", "rcr"));
}

TEST_F(Layouts, OtherSpellingsGetTheCodeToUse) {
  EXPECT_THAT(on_cpu("--layout NT").err,
              AllOf(HasSubstr("crc for the column-major"), HasSubstr("rcr for the row-major")));
  EXPECT_THAT(on_cpu("--layout tn").err, HasSubstr("rcc for the column-major"));
  EXPECT_THAT(on_cpu("--layout rc").err, HasSubstr("unknown layout 'rc'"));
  EXPECT_THAT(on_cpu("--variant stack_naive --layout ccc").err,
              HasSubstr("layout is for the problem gemm"));
  EXPECT_THAT(layouts_in(on_cpu("--dry-run --variant matmul_naive --layout RCR,Row-Major,col,ccc")),
              ElementsAre("rcr", "rrr", "ccc"));
}

}  // namespace
}  // namespace gemmlab
