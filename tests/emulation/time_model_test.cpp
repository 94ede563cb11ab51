// What the time models choose, on cards that the tests describe.
#include <gmock/gmock.h>

#include <random>

#include "gemm/auto/choice.hpp"
#include "gemm/models/wgmma.hpp"

namespace {

using models::fastest_way;

const models::Card kH200{132, 4.24e12};

gemmlab::LayoutShape row_major(int m, int n, int k) { return {{m, n, k, k, n, n}}; }

template <class T>
automatic::Candidate best(int m, int n, int k, const models::Card& card = kH200) {
  return automatic::ranking<T>(row_major(m, n, k), false, "sm_90", card).front();
}

TEST(TimeModels, GiveEachKindOfShapeItsKernel) {
  EXPECT_EQ(best<double>(50, 70, 90).name, "matmul_direct");
  EXPECT_EQ(best<double>(1200, 1200, 1200).name, "matmul_hopper");
  EXPECT_EQ(best<double>(5000, 5000, 100).name, "matmul_hopper");
  EXPECT_EQ(best<double>(20, 20, 1'000'000).name, "matmul_hopper");
  EXPECT_EQ(best<double>(5000, 5000, 5000).name, "matmul_ozaki");
  EXPECT_EQ(best<double>(5000, 5000, 200'000).name, "matmul_ozaki");
  EXPECT_EQ(best<float>(1500, 1500, 1500).name, "matmul_ozaki");
}

TEST(TimeModels, RankAComplexProductByItsRealWork) {
  using Entry = gemmlab::Complex<double>;
  EXPECT_EQ(best<Entry>(400, 400, 400).name, "matmul_complex");
  EXPECT_EQ(best<Entry>(1, 8000, 8000).name, "matmul_complex");
  EXPECT_EQ(best<Entry>(64, 64, 100'000).name, "matmul_hopper");
  EXPECT_EQ(best<Entry>(5000, 5000, 5000).name, "matmul_ozaki");
  EXPECT_NEAR(best<Entry>(5000, 5000, 5000).cycles / best<double>(5000, 5000, 5000).cycles,
              30.0 / 14, 0.1);
}

TEST(TimeModels, JudgeACardByItsFp64Rate) {
  EXPECT_EQ(gemmlab::fp32_over_fp64_of("NVIDIA H200", 2), 2);
  for (const char* name : {"NVIDIA H20", "NVIDIA H20-3e", "NVIDIA H800 PCIe"})
    EXPECT_EQ(gemmlab::fp32_over_fp64_of(name, 2), 64) << name;
  const models::Card h800{132, 3e12, 32};
  EXPECT_THAT(automatic::ranking<float>(row_major(4096, 4096, 4096), false, "sm_90", h800),
              testing::Each(testing::Field(
                  &automatic::Candidate::name,
                  testing::Not(testing::AnyOf("matmul_hopper", "matmul_ozaki", "matmul_direct")))));
  EXPECT_EQ(best<double>(512, 512, 512, h800).name, "matmul_ozaki");
}

TEST(TimeModels, FillTheMultiprocessorsThatAStreamOwns) {
  const gemmlab::LayoutShape shape = row_major(100, 100, 50'000);
  for (const int owned : {16, 64, 132}) {
    const models::Way way = fastest_way(models::Hopper<double>(shape, {owned, 3.2e10 * owned}));
    const auto [rows, columns] = models::Hopper<double>::values_of(way.form);
    const int pieces = tiles::Schedule::over(shape, 1, rows, columns, owned, way.parts).pieces();
    EXPECT_GE(pieces, gemmlab::round_up(pieces, owned) * 3 / 4) << owned;
  }
}

// A record's values must lead back to the way that ran, or the fit would learn from the wrong one.
template <class Model>
void expect_its_fields_name_the_way(const Model& model) {
  const models::Way way = fastest_way(model);
  std::map<std::string, int> wanted;
  for (const auto& [name, value] : models::fields_of<Model>(way))
    wanted[name] = static_cast<int>(std::get<std::int64_t>(value));
  const models::Way again = fastest_way(model, wanted);
  EXPECT_EQ(std::tie(again.form, again.parts, again.cycles),
            std::tie(way.form, way.parts, way.cycles));
}

TEST(TimeModels, FindTheSameWayFromItsFields) {
  std::minstd_rand random(1);
  const auto side = [&] { return 1 + static_cast<int>(random() % (2 << random() % 15)); };
  for (int round = 0; round < 200; ++round) {
    const gemmlab::LayoutShape shape = row_major(side(), side(), side());
    expect_its_fields_name_the_way(models::Hopper<float>(shape, kH200));
    expect_its_fields_name_the_way(models::Direct<double>(shape, kH200));
    expect_its_fields_name_the_way(models::Wgmma(shape, kH200));
    expect_its_fields_name_the_way(models::Complex<gemmlab::Complex<float>>(shape, kH200));
  }
}

TEST(TimeModels, SayWhyAWishCannotBeMet) {
  const auto wishing = [](int rows, int columns) {
    return [=] {
      fastest_way(models::Wgmma(row_major(64, 64, 64), kH200),
                  {{"tile_m", rows}, {"tile_n", columns}});
    };
  };
  using testing::HasSubstr, testing::ThrowsMessage;
  EXPECT_THAT(wishing(64, 32), ThrowsMessage<gemmlab::Declined>(HasSubstr("column-major B")));
  EXPECT_THAT(wishing(7, 0), ThrowsMessage<gemmlab::Declined>(HasSubstr("128/256/1, 128/256/2")));
}

TEST(TimeModels, TakeVeryLongSides) {
  EXPECT_GT(best<float>(INT32_MAX, 2, 1).cycles, 1e6);
  EXPECT_GT(best<float>(2, INT32_MAX, 1).cycles, 1e6);
  EXPECT_GT(best<float>(2, 2, INT32_MAX).cycles, 1e6);
}

}  // namespace
