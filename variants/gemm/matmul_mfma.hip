// Step 5, on AMD. Four waves, one above the other, share a tile of B in LDS and load their own
// rows of A straight into registers. Two tiles of B take 32 KiB, so two blocks fit a compute
// unit, and one multiplies while the other waits.
// gemmlab: step=5 backends=hip,cpu
#include <gemmlab/gemm.hpp>

#include "tiles/mfma_fetch.hpp"
#include "tiles/orders.hpp"
#include "tiles/tile_order.hpp"

namespace {

using tiles::kMfmaDepth;
using Gemm = gemmlab::LayoutGemm<double>;

constexpr int kWaves = 4;
constexpr int kThreads = kWaves * gemmlab::amd::kWave;

// The second launch bound asks for two waves a SIMD, which caps the registers at 256.
template <int Rows, int Columns, class... Orders>
__global__ void __launch_bounds__(kThreads, 2)
    matmul_mfma(gemmlab::Gemm<double> g, tiles::TileGrid grid, int dies) {
  constexpr int kWaveRows = Rows / kWaves;
  __shared__ tiles::MfmaTileOfB<Columns> b_tiles[2];
  const tiles::TilePlace place =
      grid.place(tiles::tile_for_die(static_cast<int>(blockIdx.x), grid.count(), dies));
  const int row0 =
      place.row * Rows + static_cast<int>(threadIdx.x) / gemmlab::amd::kWave * kWaveRows;
  const int column0 = place.column * Columns;

  // The ragged tile goes first, since the order of the sum is free.
  const int whole_tiles = (g.k - 1) / kMfmaDepth;
  tiles::FetcherOfA<kWaveRows, tiles::kHolds<tiles::AByColumns, Orders...>> a(g, row0);
  tiles::FetcherOfB<Columns, kThreads, tiles::kHolds<tiles::BByColumns, Orders...>> b(g, column0);
  a.fetch_last(g, whole_tiles * kMfmaDepth);
  b.fetch_last(g, whole_tiles * kMfmaDepth);
  b.publish(b_tiles[0]);

  // The next tile's loads are in flight behind this tile's matrix instructions.
  tiles::MfmaTile<kWaveRows, Columns> tile;
#pragma unroll 1
  for (int step = 0; step < whole_tiles; ++step) {
    const auto rows = a.values;
    a.fetch_next(g);
    b.fetch_next(g);
    tile.multiply(rows, b_tiles[step & 1]);
    b.publish(b_tiles[~step & 1]);
  }
  tile.multiply(a.values, b_tiles[whole_tiles & 1]);
  tile.store(g, row0, column0);
}

using TileRows = gemmlab::Compiled<"tile_m", 64, 128>;
using TileColumns = gemmlab::Compiled<"tile_n", 64, 128>;

template <int Rows, int Columns, class... Orders>
gemmlab::Launch<Gemm> make_launch(const gemmlab::Shape& shape) {
  const auto grid = tiles::TileGrid::over(shape, Rows, Columns);
  const int units = gemmlab::multiprocessors();
  const int units_a_die = gemmlab::device_arch() == "gfx950" ? 32 : 38;
  const int dies = units % units_a_die == 0 ? units / units_a_die : 1;
  const unsigned blocks = gemmlab::launchable(grid.count(), kThreads);
  return {[=](const Gemm& g, hipStream_t stream) {
    hipLaunchKernelGGL((matmul_mfma<Rows, Columns, Orders...>), blocks, kThreads, 0, stream,
                       g.without_layout(), grid, dies);
  }};
}

const gemmlab::Variant<Gemm> variant{
    {.name = "matmul_mfma",
     .summary = "AMD matrix cores (v_mfma_f64_16x16x4)",
     .params = {TileRows::param(128), TileColumns::param(128)},
     .limits = {.archs = gemmlab::archs_with_mfma_f64()},
     .layouts = {"rrr", "rcr", "crr", "ccr"}},
    [](const gemmlab::LayoutShape& shape, const gemmlab::Params& params) {
      return TileRows::select(params, [&](auto rows) {
        return TileColumns::select(params, [&](auto columns) {
          return tiles::with_orders(shape.layout, [&](auto... orders) {
            return make_launch<decltype(rows)::value, decltype(columns)::value,
                               decltype(orders)...>(shape);
          });
        });
      });
    }};

}  // namespace
