// The kernels that only a Hopper GPU can run.
#include "support/runner_test.hpp"

namespace gemmlab {
namespace {

class Hopper : public RunnerTest {
 protected:
  void SetUp() override {
    if (!contains(run("devices --format jsonl").column("arch"), "sm_90"))
      GTEST_SKIP() << "there is no sm_90 device";
  }
  [[nodiscard]] Ran on_gpu(const std::string& arguments) const {
    return run(arguments + " --device cuda --format jsonl");
  }
};

TEST_F(Hopper, EveryTileIsRightWholeAndCut) {
  const Ran ran = on_gpu(
      "check --variant matmul_hopper --set tile_m=64,128 --set tile_n=32,64,128 --set "
      "parts=1,3,100 --inputs uniform "
      "--alpha -2 --beta 0,3 --pad 0,1 --shapes 1x1x1,130x258x34,2100x2200x300,70x66x5000");
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  for (const Record& record : ran.records()) {
    const bool is_built = record["params"]["tile_m"] == 64 || record["params"]["tile_n"] != 32;
    EXPECT_EQ(record["status"], is_built ? "pass" : "skipped") << record;
  }
}

TEST_F(Hopper, OzakiIsAsAccurateAsTheVendorAndSaysWhichPathRan) {
  const Ran ran = on_gpu(
      "--variant matmul_ozaki,vendor --repetitions 1 --inputs uniform,normal,wide,skewed "
      "--shapes 2048x2048x1024,300x500x40,128x128x60000");
  EXPECT_EQ(ran.exit_code, 0);
  const std::vector<Record> records = ran.records();
  ASSERT_EQ(records.size(), 24);
  for (std::size_t i = 0; i < records.size(); i += 2) {
    const bool is_hostile =
        records[i]["settings"]["inputs"] == "wide" || records[i]["settings"]["inputs"] == "skewed";
    EXPECT_EQ(records[i]["reported"]["path"], is_hostile ? "native" : "int8") << records[i];
    EXPECT_TRUE(is_hostile || records[i]["error_rms"].get<double>() <=
                                  1.25 * records[i + 1]["error_rms"].get<double>())
        << records[i] << records[i + 1];
  }
}

// `tiny` and `huge` are the uniform data times 2^-256 and 2^256, so equal errors mean equal
// results.
TEST_F(Hopper, OzakiScalesExactlyByPowersOfTwo) {
  const std::vector<Record> records = on_gpu(
                                          "--variant matmul_ozaki --repetitions 1 --inputs "
                                          "uniform,tiny,huge --shapes 2048x2048x1100")
                                          .records();
  const auto error = [&](int at) { return records.at(at)["error_rms"].get<double>(); };
  EXPECT_EQ(records.at(2)["reported"]["path"], "int8");
  EXPECT_EQ(error(1), std::ldexp(error(0), -512));
  EXPECT_EQ(error(2), std::ldexp(error(0), 512));
}

TEST_F(Hopper, OzakiHandsSpecialValuesToTheNativeKernel) {
  const Json reported =
      on_gpu("--n 64 --kernel " + in_project("tests/kernels/ozaki_specials.cu:specials"))
          .record_of("specials")["reported"];
  EXPECT_EQ(reported, Json({{"plain", "int8 -3 exact"},
                            {"nan", "native nan exact"},
                            {"infinity", "native inf exact"},
                            {"subnormal", "native 0 exact"},
                            {"outlier", "native 1099511627776 exact"}}));
}

TEST_F(Hopper, AutoChoosesByShape) {
  Strings chosen;
  for (const Record& record :
       on_gpu(
           "--variant matmul_auto --repetitions 1 --shapes 512x512x512,4096x4096x4096,4096x4096x64")
           .records()) {
    chosen.push_back(record["reported"]["chosen"].get<std::string>());
  }
  EXPECT_THAT(chosen, ElementsAre("matmul_hopper", "matmul_ozaki", "matmul_hopper"));
}

using AutoVariant = CpuTest;

TEST_F(AutoVariant, ChoosesByArchitecture) {
  for (const auto& [arch, name] : std::map<std::string, std::string>{
           {"gfx942", "matmul_mfma"}, {"sm_90", "matmul_mma"}, {"gfx1100", "matmul_fast"}}) {
    EXPECT_EQ(on_cpu("--variant matmul_auto --n 20 --arch " + arch)
                  .record_of("matmul_auto")["reported"]["chosen"],
              name);
  }
}

}  // namespace
}  // namespace gemmlab
