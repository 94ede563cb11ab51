// The paths that the portable tuned kernels choose by shape.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

using Direct = DeviceTest;

TEST_P(Direct, EveryFormIsRightInBothOrders) {
  const Ran ran = on_device(
      "check --variant matmul_direct --set columns=8,16,32,64 --set warps=1,4,8 "
      "--set depth=8,16,32,64 --shapes 19x67x301,34x18x44 --layout rrr,ccr --alpha -2 --beta 3 "
      "--pad 0 --inputs uniform");
  const Strings statuses = ran.column("status");
  if (contains(ran.out, "it is written for")) GTEST_SKIP() << "this is an AMD GPU";
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  constexpr int kForms = 9, kCases = 16;
  EXPECT_EQ(std::ranges::count(statuses, "pass"), kForms * kCases);
}

TEST_P(Direct, OneRowOrColumnIsAMatrixTimesAVector) {
  const Ran ran = on_device(
      "--variant matmul_direct --no-vendor --repetitions 1 --warmup 0 --dtype f64,f32 --alpha -2 "
      "--beta 3 --pad 1 "
      "--shapes 1x300x37,70x1x3,1x3x90000 --layout rrr,ccr");
  if (contains(ran.out, "it is written for")) GTEST_SKIP() << "this is an AMD GPU";
  EXPECT_THAT(ran.column("status"), AllOf(testing::SizeIs(12), AllAre("pass")));
  for (const Record& record : ran.records()) {
    EXPECT_EQ(record["reported"]["path"], "vector");
    EXPECT_EQ(record["reported"]["parts"] > 1, record["k"] == 90000) << record;
  }
}

TEST_P(Direct, OneStepOfKIsAColumnTimesARow) {
  const Ran ran = on_device(
      "--variant matmul_direct --no-vendor --repetitions 1 --warmup 0 --dtype f64,f32 --alpha -2 "
      "--beta 0,3 --pad 0,1 --shapes 68x300x1,301x3x1 --layout rrr,ccr");
  if (contains(ran.out, "it is written for")) GTEST_SKIP() << "this is an AMD GPU";
  EXPECT_THAT(ran.column("status"), AllOf(testing::SizeIs(32), AllAre("pass")));
  EXPECT_THAT(ran.column("reported"), AllAre(R"({"path":"outer"})"));
}

GEMMLAB_ON_EACH_DEVICE(Direct);

class MfmaPaths : public CpuTest {
 protected:
  // As "path/parts".
  [[nodiscard]] Strings paths(const std::string& arguments) const {
    const Ran ran = on_cpu(
        "--variant matmul_mfma --no-vendor --repetitions 1 --warmup 0 --alpha -2 " + arguments);
    Strings found;
    for (const Record& record : ran.records()) {
      EXPECT_EQ(record["status"], "pass") << record;
      add_once(found, record["reported"]["path"].get<std::string>() + "/" +
                          to_text(record["reported"]["parts"]));
    }
    return found;
  }
};

TEST_F(MfmaPaths, ASmallOrThinCIsDirect) {
  EXPECT_THAT(paths("--shapes 70x66x50,5001x3x9 --layout rrr,ccr --beta 0,3"),
              ElementsAre("direct/1"));
}

TEST_F(MfmaPaths, ALargerOneIsStaged) {
  EXPECT_THAT(paths("--shapes 401x390x35 --layout rrr,rcr,crr,ccr --beta 3"),
              ElementsAre("staged/1"));
}

TEST_F(MfmaPaths, ALongKIsCut) {
  EXPECT_THAT(paths("--shapes 9x131x2100 --layout rrr,ccr --beta 3"), ElementsAre("staged/16"));
}

TEST_F(MfmaPaths, AGivenTileIsKeptAtAnyShape) {
  EXPECT_THAT(paths("--shapes 70x66x50,70x66x270 --set tile_m=64 --beta 0"),
              ElementsAre("staged/1", "staged/2"));
}

using AutoVariant = CpuTest;

TEST_F(AutoVariant, ChoosesByArchitectureAndType) {
  for (const auto& [flags, name] :
       std::map<std::string, std::string>{{"--arch gfx942", "matmul_mfma"},
                                          {"--arch gfx950", "matmul_mfma"},
                                          {"--arch gfx1100", "matmul_fast"},
                                          {"--arch sm_80", "matmul_mma"},
                                          {"--arch sm_90", "matmul_direct"},
                                          {"--arch sm_100", "matmul_mma"},
                                          {"--arch gfx942 --dtype bfloat16", "matmul_mfma"},
                                          {"--arch gfx1100 --dtype bfloat16", "matmul_naive"},
                                          {"--arch sm_90 --dtype bfloat16", "matmul_mma"}}) {
    const Record record =
        on_cpu("--variant matmul_auto --n 41 --repetitions 1 " + flags).record_of("matmul_auto");
    EXPECT_EQ(record["status"], "pass") << flags;
    EXPECT_EQ(record["reported"]["chosen"], name) << flags;
  }
}

using SparseInputs = CpuTest;

TEST_F(SparseInputs, HaveTheirZerosInEveryLaunchAndLayout) {
  write("k.hip", R"(#include <gemmlab/gemm.hpp>
    static int launch, lower, zeros;
    static const gemmlab::Variant<gemmlab::LayoutGemm<double>> variant{
      {.name = "counts", .host = true}, [](const gemmlab::Shape&, const gemmlab::Params&) {
        launch = lower = zeros = 0;
        return gemmlab::Launch<gemmlab::LayoutGemm<double>>{[](const gemmlab::LayoutGemm<double>& g, hipStream_t) {
          bool is_lower = true;
          int count = 0;
          for (int i = 0; i < g.m; ++i) for (int j = 0; j < g.n; ++j) {
            is_lower &= (g.a_at(i, j) == 0) == (j > i);
            count += g.b_at(i, j) == 0;
            g.c_at(i, j) = 0;
            for (int l = 0; l < g.k; ++l) g.c_at(i, j) += g.a_at(i, l) * g.b_at(l, j);
          }
          if (launch++ == 0) return;  // the exact one
          lower += is_lower;
          zeros += std::abs(count - 1200) < 100;
        }, [] { return gemmlab::Fields{{"lower", lower}, {"mostly_zero", zeros}}; }}; }};)");
  EXPECT_THAT(
      on_cpu("--kernel k.hip --no-vendor --n 40 --repetitions 4 --warmup 0 --layout rrr,ccc "
             "--inputs triangular")
          .column("reported"),
      AllAre(R"({"lower":5,"mostly_zero":0})"));
  EXPECT_THAT(on_cpu("--kernel k.hip --no-vendor --n 40 --repetitions 4 --warmup 0 --inputs sparse")
                  .column("reported"),
              AllAre(R"({"lower":0,"mostly_zero":5})"));
}

}  // namespace
}  // namespace gemmlab
