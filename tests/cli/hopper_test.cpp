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
      "check --variant matmul_hopper --set tile_m=32,64,96,128 --set tile_n=16,32,48,64,96,128 "
      "--set parts=1,20 --inputs uniform --layout rrr,ccr --alpha -2 --beta 3 --pad 0,1 "
      "--shapes 132x260x340 --batch-count 1 --bias none --activation none");
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  constexpr int kTiles = 12, kCases = 32;
  EXPECT_EQ(std::ranges::count(ran.column("status"), "pass"), kTiles * kCases);
}

TEST_F(Hopper, Every16BitTilingIsRight) {
  const Ran ran = on_gpu(
      "--variant matmul_wgmma --no-vendor --repetitions 1 --dtype bf16 --set tile_m=64,128 "
      "--set tile_n=32,64,128,192,256 --set pairing=1,2,3 --set parts=1,3 --layout rcr,crr "
      "--beta 0,3 --shapes 8x72x200,2200x2328x328");
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  constexpr int kTilesOfBothLayouts = 7 + 6, kCases = 24;
  EXPECT_EQ(std::ranges::count(ran.column("status"), "pass"), kTilesOfBothLayouts * kCases);
}

TEST_F(Hopper, Every8BitTilingIsRight) {
  const std::string tilings =
      "--variant matmul_wgmma --no-vendor --repetitions 1 --warmup 0 --set tile_m=64,128 "
      "--set tile_n=32,64,128,192,256 --layout rcr --shapes 8x72x201,2200x2328x656,256x264x400 ";
  constexpr int kTilesAndShapes = 7 * 3;
  const Ran fp8 =
      on_gpu(tilings + "--dtype e4m3 --set pairing=1,2,3 --set parts=1,3 --scales block,row");
  EXPECT_EQ(std::ranges::count(fp8.column("status"), "pass"), kTilesAndShapes * 12) << fp8.err;
  const Ran others = on_gpu(
      tilings + "--dtype e5m2,i8 --scales block --scale-layout cc --c-dtype f16,f32 --beta 0,3");
  EXPECT_EQ(std::ranges::count(others.column("status"), "pass"), kTilesAndShapes * 8) << others.err;
  const Ran whole = on_gpu(tilings + "--dtype i8 --alpha -3 --beta 2");
  EXPECT_EQ(std::ranges::count(whole.column("status"), "pass"), kTilesAndShapes) << whole.err;
}

TEST_F(Hopper, TheFusedTilingsTakeABatchWithABiasAndAnActivation) {
  const std::string cases =
      " --no-vendor --repetitions 1 --warmup 0 --set parts=1,3 --batch-count 7 --batch-gap 8 "
      "--alpha -2 --beta 3 --layout rcr --activation gelu --shapes 132x264x72,131x261x72 ";
  const Ran wide = on_gpu(
      "--variant matmul_hopper --dtype f64,f32 --bias n --broadcast b "
      "--set tile_m=32,64,128 --set tile_n=32,64,128" +
      cases);
  EXPECT_EQ(std::ranges::count(wide.column("status"), "pass"), 5 * 8) << wide.out;
  const Ran half = on_gpu(
      "--variant matmul_wgmma --dtype f16 --bias m,n --set tile_m=64,128 "
      "--set tile_n=64,128,256 --set pairing=1,3" +
      cases);
  EXPECT_EQ(std::ranges::count(half.column("status"), "pass"), 3 * 16) << half.out;
}

TEST_F(Hopper, TheBiasAndEachActivationAreFused) {
  const Ran ran = on_gpu(
      "--variant matmul_ozaki,matmul_wgmma --no-vendor --repetitions 1 --dtype f64,f32,bf16 "
      "--shapes 520x300x260 --bias n --activation none,relu,gelu,gelu_tanh,silu --inputs "
      "uniform,skewed");
  int fused = 0;
  for (const Record& record : ran.records())
    fused += record["status"] == "pass" && record["reported"]["epilogue"] == "fused" ? 1 : 0;
  EXPECT_EQ(fused, 3 * 5 * 2) << ran.out;
}

// With one step a tile, the last releases are in flight just as the blocks of a pair end.
TEST_F(Hopper, PairedBlocksOutlastEachOthersSignals) {
  const Ran ran = on_gpu(
      "--variant matmul_wgmma --no-vendor --dtype f16 --set tile_m=128 --set tile_n=128 "
      "--set pairing=2,3 --repetitions 500 --shapes 6704x17512x32");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "pass"));
}

// With few steps a tile, the bands of C crowd the ring and are released out of turn.
TEST_F(Hopper, ManyShallowTilesKeepTheRingInOrder) {
  const Ran ran = on_gpu(
      "--variant matmul_hopper --no-vendor --set tile_m=128 --set tile_n=128 --set parts=3 "
      "--repetitions 20 "
      "--shapes 4096x4096x16,4096x4096x96,2048x2048x2048 --beta 1 --layout rcr");
  EXPECT_THAT(ran.column("status"), ElementsAre("pass", "pass", "pass"));
}

TEST_F(Hopper, OzakiIsAsAccurateAsTheVendorAndSaysWhichPathRan) {
  const Ran ran = on_gpu(
      "--variant matmul_ozaki,vendor --repetitions 1 --dtype f64,f32,c128,c64 --inputs "
      "uniform,normal,skewed "
      "--shapes 2048x2048x1024,1024x1024x1024,300x500x40,128x128x60000");
  EXPECT_EQ(ran.exit_code, 0);
  const std::vector<Record> records = ran.records();
  ASSERT_EQ(records.size(), 96);
  for (std::size_t i = 0; i < records.size(); i += 2) {
    const bool is_hostile = records[i]["settings"]["inputs"] == "skewed";
    EXPECT_TRUE(records[i]["reported"]["path"] == "int8" || is_hostile) << records[i];
    EXPECT_TRUE(records[i]["reported"]["path"] == "native" ||
                records[i]["error_rms"].get<double>() <=
                    1.25 * records[i + 1]["error_rms"].get<double>())
        << records[i] << records[i + 1];
  }
}

// At this size it runs only when it is named, and then takes every tile that it can.
TEST_F(Hopper, OzakiTakesTheTilesOfSparseDataThatItCanProve) {
  for (const auto& [cases, count, most_error] :
       {std::tuple("--n 1024 --inputs sparse,triangular", 8, 1.0),
        {"--shapes 512x512x1024 --inputs sparse --dtype c128", 4, 1.25}}) {
    const std::vector<Record> records =
        on_gpu(std::string(
                   "--variant matmul_ozaki,vendor --repetitions 1 --beta 1 --layout rrr,ccc ") +
               cases)
            .records();
    ASSERT_EQ(records.size(), count);
    for (std::size_t i = 0; i < records.size(); i += 2) {
      EXPECT_EQ(records[i]["reported"]["native_share"], 0) << records[i];
      EXPECT_LE(records[i]["error_rms"].get<double>(),
                most_error * records[i + 1]["error_rms"].get<double>());
    }
  }
}

// Sums of bytes over so long a k would overflow 32 bits.
TEST_F(Hopper, OzakiTakesAnyK) {
  const Ran ran = on_gpu(
      "--variant matmul_ozaki --no-vendor --repetitions 1 --dtype f64,f32,c128 --inputs "
      "uniform,extreme "
      "--shapes 40x24x1,40x24x65537,40x24x300000");
  EXPECT_THAT(ran.column("status"), AllOf(testing::SizeIs(18), AllAre("pass")));
  for (const Record& record : ran.records())
    EXPECT_TRUE(record["k"] == 1 || record["reported"]["path"] == "int8") << record;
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
  EXPECT_EQ(reported, Json({{"plain", "int8 exact"},
                            {"nan", "native exact"},
                            {"infinity", "native exact"},
                            {"subnormal", "int8 exact"},
                            {"outlier", "int8 exact"},
                            {"far_outlier", "native exact"}}));
}

TEST_F(Hopper, AutoChoosesByShape) {
  Strings chosen;
  for (const Record& record : on_gpu("--variant matmul_auto --repetitions 1 --shapes "
                                     "60x60x60,512x512x512,4096x4096x4096,4096x4096x64")
                                  .records()) {
    chosen.push_back(record["reported"]["chosen"].get<std::string>());
  }
  EXPECT_THAT(chosen,
              ElementsAre("matmul_direct", "matmul_hopper", "matmul_ozaki", "matmul_hopper"));
}

}  // namespace
}  // namespace gemmlab
