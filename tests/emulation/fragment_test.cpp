// The fragment interface, against the single-tile programs of GPGPU-Sim.
#include "packed/fragment.hpp"

#include <gtest/gtest.h>

#include "backends/cpu/runtime.hpp"

namespace {

using Formula = int (*)(int row, int column);

template <int Bits>
void expect_tile(Formula a_at, Formula b_at, Formula c_at, unsigned first_word, Formula d_at) {
  std::vector<int> a(256);
  std::vector<int> c(256);
  std::vector<unsigned> b(256 * Bits / 32);
  for (int i = 0; i < 256; ++i) {
    a[i] = a_at(i / 16, i % 16);
    c[i] = c_at(i / 16, i % 16);
    b[i * Bits / 32] |= static_cast<unsigned>(b_at(i / 16, i % 16)) << i * Bits % 32;
  }
  EXPECT_EQ(b[0], first_word);
  EXPECT_EQ(sizeof(vp::Fragment<Bits>), Bits);  // 1, 2 or 4 registers

  for (const char* arch : {"sm_90", "gfx942"}) {
    std::vector<int> d(256, -1);
    gemmlab::cpu::stand_in_for(*gemmlab::find_arch(arch));
    gemmlab::cpu::enqueue_grid({1, vp::kWarp}, nullptr, [&] {
      const vp::Tile tile{0, 16};
      vp::store(d.data(), tile,
                vp::mma(vp::load(a.data(), tile), vp::load_packed<Bits>(b.data(), tile),
                        vp::load(c.data(), tile)));
    });
    for (int i = 0; i < 256; ++i) ASSERT_EQ(d[i], d_at(i / 16, i % 16)) << arch << " " << i;
  }
}

TEST(Fragment, FourBitTile) {
  const Formula by_four = [](int, int j) { return j % 4; };
  expect_tile<4>(by_four, by_four, by_four, 0x32103210, [](int, int j) { return 25 * (j % 4); });
}

TEST(Fragment, EightBitTile) {
  const Formula by_eight = [](int, int j) { return j % 8; };
  expect_tile<8>(
      by_eight, [](int, int j) { return j % 4; }, by_eight, 0x03020100,
      [](int, int j) { return 56 * (j % 4) + j % 8; });
}

TEST(Fragment, SixteenBitTile) {
  expect_tile<16>([](int, int k) { return k % 4; }, [](int k, int j) { return 16 * k + j; },
                  [](int, int j) { return j % 8; }, 0x00010000,
                  [](int, int j) { return 3200 + 24 * j + j % 8; });
}

TEST(Fragment, LanesHoldTheSimulatorsEntries) {
  constexpr int kRows[] = {0, 8, 0, 8, 4, 12, 4, 12};
  constexpr int kColumns[] = {0, 0, 8, 8, 0, 0, 8, 8};
  for (int lane = 0; lane < vp::kWarp; ++lane) {
    EXPECT_EQ(vp::row_of(lane), kRows[lane / 4] + lane % 4);
    EXPECT_EQ(vp::first_column_of(lane), kColumns[lane / 4]);
    EXPECT_EQ(vp::lane_of(vp::row_of(lane), vp::first_column_of(lane) + 7), lane);
  }
}

TEST(Fragment, OnlyASignedFieldIsExtended) {
  EXPECT_EQ(gemmlab::field_of(0xF0000000, 28, 4, false), 15);
  EXPECT_EQ(gemmlab::field_of(0xF0000000, 28, 4, true), 0xFFFFFFFF);
  EXPECT_EQ(gemmlab::field_of(0x7FFF8000, 0, 16, true), 0xFFFF8000);
  EXPECT_EQ(gemmlab::field_of(0x7FFF8000, 16, 16, true), 0x7FFF);
}

}  // namespace
