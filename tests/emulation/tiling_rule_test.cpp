// What matmul_auto's models choose on a card of 132 multiprocessors.
#include <gtest/gtest.h>

#include "gemm/half/wgmma/rule.hpp"
#include "gemm/hopper/tiling_rule.hpp"
#include "gemm/ozaki/rule.hpp"
#include "gemm/small/direct/rule.hpp"

namespace {

constexpr int kCard = 132;

gemmlab::LayoutShape row_major(int m, int n, int k) { return {{m, n, k, k, n, n}}; }

template <class T>
std::string fastest(int m, int n, int k) {
  const gemmlab::LayoutShape shape = row_major(m, n, k);
  return std::map<double, std::string>{{direct::choose_form<T>(shape, kCard).cycles, "direct"},
                                       {hopper::choose_tiling<T>(shape, kCard).cycles, "hopper"},
                                       {ozaki::modelled_cycles<T>(shape, kCard), "int8"}}
      .begin()
      ->second;
}

TEST(TimeModels, FillTheCardWith16BitTiles) {
  const auto chosen = [](int m, int n, int k) {
    const wgmma::Tiling tiling = wgmma::choose_tiling({{m, n, k, k, k, n}, "rcr"}, kCard);
    return std::array{tiling.tile().rows, tiling.tile().columns, tiling.cluster_blocks(),
                      tiling.parts};
  };
  EXPECT_EQ(chosen(4096, 4096, 4096), (std::array{128, 256, 2, 1}));
  EXPECT_EQ(chosen(512, 6144, 4096), (std::array{128, 192, 1, 1}));
  EXPECT_EQ(chosen(16, 4096, 4096), (std::array{64, 32, 1, 1}));
  EXPECT_EQ(chosen(256, 256, 32768), (std::array{128, 64, 1, 16}));
  EXPECT_THROW(wgmma::choose_tiling(row_major(64, 64, 64), kCard, {64, 32}), gemmlab::Declined);
}

TEST(TimeModels, GiveEachKindOfShapeItsKernel) {
  EXPECT_EQ(fastest<double>(50, 70, 90), "direct");
  EXPECT_EQ(fastest<double>(1200, 1200, 1200), "hopper");
  EXPECT_EQ(fastest<double>(5000, 5000, 100), "hopper");
  EXPECT_EQ(fastest<double>(20, 20, 1'000'000), "hopper");
  EXPECT_EQ(fastest<double>(5000, 5000, 5000), "int8");
  EXPECT_EQ(fastest<double>(5000, 5000, 200'000), "hopper") << "the sums of bytes could overflow";
  EXPECT_EQ(fastest<float>(1200, 1200, 1200), "int8");
}

TEST(TimeModels, FillTheCardWithASmallC) {
  const hopper::Tiling tiling = hopper::choose_tiling<double>(row_major(100, 100, 50'000), kCard);
  const auto schedule = tiles::Schedule::over(row_major(100, 100, 50'000), tiling.rows,
                                              tiling.columns, kCard, tiling.parts);
  EXPECT_GE(schedule.pieces(), kCard * 3 / 4);
  EXPECT_LE(schedule.pieces(), 3 * kCard);
}

TEST(TimeModels, TakeVeryLongSides) {
  for (const auto& shape :
       {row_major(INT32_MAX, 2, 1), row_major(2, INT32_MAX, 1), row_major(2, 2, INT32_MAX)}) {
    EXPECT_GT(hopper::choose_tiling<float>(shape, kCard).cycles, 1e6);
    EXPECT_GT(direct::choose_form<float>(shape, kCard).cycles, 1e6);
  }
}

}  // namespace
