// Step 5, on AMD. Four waves, one above the other, share a tile of B in LDS and load their own
// rows of A straight into registers. Two tiles of B take 32 KiB, so two blocks fit a compute
// unit, and one multiplies while the other waits.
// gemmlab: backends=hip,cpu
#include <gemmlab/gemm.hpp>

#include "tiles/mfma_tile.hpp"
#include "tiles/tile_order.hpp"

namespace {

using tiles::kMfmaDepth;
using Packet = tiles::Packet<double>;

constexpr int kWaves = 4;
constexpr int kThreads = kWaves * gemmlab::amd::kWave;
constexpr int kUnitsPerDie = 38;

// What one thread fetches for a tile of k.
template <int WaveRows, int Columns>
struct Fetcher {
  using Tile = tiles::MfmaTile<WaveRows, Columns>;
  using ShareOfB = tiles::TileShare<double, kMfmaDepth, Columns, kThreads>;

  // Rows and columns past the edge repeat the last ones. Their sums are never stored, and the
  // main loop is spared every test.
  __device__ Fetcher(const gemmlab::Gemm<double>& g, int row0, int column0)
      : b_column(min(column0 + ShareOfB::column(), (g.n - 1) / 2 * 2)),
        next_b(g.b + ShareOfB::row(0) * g.ldb + b_column) {
#pragma unroll
    for (int i = 0; i < WaveRows / 16; ++i) {
      next_a[i] =
          g.a + min(row0 + 16 * i + Tile::lane_index(), g.m - 1) * g.lda + 4 * Tile::lane_group();
    }
  }

  // The last tile of k, which may be ragged.
  __device__ void fetch_last(const gemmlab::Gemm<double>& g, int k0) {
#pragma unroll
    for (int i = 0; i < WaveRows / 8; ++i) {
      const int offset = k0 + 2 * (i % 2);
      a.at[i / 2][i % 2] =
          tiles::load_packet<false>(next_a[i / 2] + offset, g.k - offset - 4 * Tile::lane_group());
    }
#pragma unroll
    for (int i = 0; i < ShareOfB::kPackets; ++i) {
      b[i] = tiles::load_packet<false>(next_b + (k0 + i * ShareOfB::kRowsPerPass) * g.ldb,
                                       ShareOfB::row(i) < g.k - k0 ? g.n - b_column : 0);
    }
  }

  // Any other tile. AMD's 16-byte loads need no alignment, so odd pitches take this path too. At
  // an odd n the last packet takes one value from beyond its row, for a column that is not stored.
  __device__ void fetch_next(const gemmlab::Gemm<double>& g) {
#pragma unroll
    for (int i = 0; i < WaveRows / 16; ++i) {
      a.at[i][0] = {next_a[i][0], next_a[i][1]};
      a.at[i][1] = {next_a[i][2], next_a[i][3]};
      next_a[i] += kMfmaDepth;
    }
#pragma unroll
    for (Packet& packet : b) {
      packet = {next_b[0], next_b[1]};
      next_b += ShareOfB::kRowsPerPass * g.ldb;
    }
  }

  __device__ void publish(tiles::MfmaTileOfB<Columns>& b_tile) const {
#pragma unroll
    for (int i = 0; i < ShareOfB::kPackets; ++i)
      b_tile[ShareOfB::row(i)][ShareOfB::column() / 2] = b[i];
    __syncthreads();
  }

  int b_column;
  const double* next_b;
  const double* next_a[WaveRows / 16];
  tiles::MfmaRowsOfA<WaveRows> a;
  Packet b[ShareOfB::kPackets];
};

// The second launch bound asks for two waves a SIMD, which caps the registers at 256.
template <int Rows, int Columns>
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
  Fetcher<kWaveRows, Columns> fetcher(g, row0, column0);
  fetcher.fetch_last(g, whole_tiles * kMfmaDepth);
  fetcher.publish(b_tiles[0]);

  // The next tile's loads are in flight behind this tile's matrix instructions.
  tiles::MfmaTile<kWaveRows, Columns> tile;
#pragma unroll 1
  for (int step = 0; step < whole_tiles; ++step) {
    const auto a = fetcher.a;
    fetcher.fetch_next(g);
    tile.multiply(a, b_tiles[step & 1]);
    fetcher.publish(b_tiles[~step & 1]);
  }
  tile.multiply(fetcher.a, b_tiles[whole_tiles & 1]);
  tile.store(g, row0, column0);
}

using TileRows = gemmlab::Compiled<"tile_m", 64, 128>;
using TileColumns = gemmlab::Compiled<"tile_n", 64, 128>;

template <int Rows, int Columns>
gemmlab::Launch<gemmlab::Gemm<double>> make_launch(const gemmlab::Shape& shape) {
  const auto grid = tiles::TileGrid::over(shape, Rows, Columns);
  const int units = gemmlab::multiprocessors();
  const int dies = units % kUnitsPerDie == 0 ? units / kUnitsPerDie : 1;
  return {[=](const gemmlab::Gemm<double>& g, hipStream_t stream) {
    hipLaunchKernelGGL((matmul_mfma<Rows, Columns>), grid.count(), kThreads, 0, stream, g, grid,
                       dies);
  }};
}

const gemmlab::Variant<gemmlab::Gemm<double>> variant{
    {.name = "matmul_mfma",
     .summary = "AMD matrix cores (v_mfma_f64_16x16x4)",
     .params = {TileRows::param(128), TileColumns::param(128)},
     .limits = {.archs = {"gfx942", "gfx90a"}}},
    [](const gemmlab::Shape& shape, const gemmlab::Params& params) {
      return TileRows::select(params, [&](auto rows) {
        return TileColumns::select(params, [&](auto columns) {
          return make_launch<decltype(rows)::value, decltype(columns)::value>(shape);
        });
      });
    }};

}  // namespace
