// Step 5, on AMD. Four waves, one above the other, share a tile of B in LDS and load their own
// rows of A straight into registers. Two tiles of B take 32 KiB, so two blocks fit a compute
// unit, and one multiplies while the other waits. Tiles that would leave the card idle are cut
// along k, and a small or thin C skips LDS altogether.
// gemmlab: step=5 backends=hip,cpu
#include <gemmlab/gemm.hpp>

#include "small/direct/product.hpp"
#include "tiles/amd/mfma_fetch.hpp"
#include "tiles/batch_grid.hpp"
#include "tiles/orders.hpp"
#include "tiles/partial_sums.hpp"

namespace {

using tiles::kMfmaDepth;
using Gemm = gemmlab::LayoutGemm<double>;
using Batch = gemmlab::FullGemm<double>;

constexpr int kWaves = 4;
constexpr int kThreads = kWaves * gemmlab::amd::kWave;
constexpr int kBlocksAUnit = 2;

// Each die has its own L2, so it gets one unbroken range of the whole tiles and one of the parts of
// the cut tiles.
__device__ tiles::Piece piece_for_die(const tiles::Schedule& schedule, int dies) {
  const auto block = static_cast<int>(blockIdx.x);
  const int first = block < schedule.whole_tiles ? 0 : schedule.whole_tiles;
  const int count = block < schedule.whole_tiles ? schedule.whole_tiles : schedule.slots();
  return schedule.piece(first + tiles::tile_for_die(block - first, count, dies));
}

// Cuts the product to the range of k that this piece covers.
__device__ Gemm steps_of(Gemm g, const tiles::Piece& piece) {
  const int k0 = piece.first_step * kMfmaDepth;
  const std::int64_t end = std::int64_t{piece.end_step} * kMfmaDepth;
  g.k = static_cast<int>(end < g.k ? end : g.k) - k0;
  g.a = &g.a_at(0, k0);
  g.b = &g.b_at(k0, 0);
  return g;
}

template <int Rows, int Columns, class... Orders, class Operands>
__device__ __forceinline__ void multiply_piece(const Operands& whole,
                                               const tiles::PartialSums<double>& partials,
                                               const tiles::Piece& piece) {
  constexpr int kWaveRows = Rows / kWaves;
  __shared__ tiles::MfmaTileOfB<Columns> b_tiles[2];
  const Gemm g = steps_of(whole, piece);
  const int wave_row = static_cast<int>(threadIdx.x) / gemmlab::amd::kWave * kWaveRows;
  const int row0 = piece.place.row * Rows + wave_row;
  const int column0 = piece.place.column * Columns;

  // The last tile of k may be partial. It is multiplied first, so that the main loop needs no
  // bounds test.
  const int whole_tiles = (g.k - 1) / kMfmaDepth;
  tiles::FetcherOfA<kWaveRows, tiles::kHolds<tiles::AByColumns, Orders...>> a(g, row0);
  tiles::FetcherOfB<Columns, kThreads, tiles::kHolds<tiles::BByColumns, Orders...>> b(g, column0);
  a.fetch_last(g, whole_tiles * kMfmaDepth);
  b.fetch_last(g, whole_tiles * kMfmaDepth);
  b.publish(b_tiles[0]);

  // The next tile's loads are in flight while this tile is multiplied.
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

  const auto c = tiles::output_of<double>(whole).from(row0, column0);
  if (piece.slot >= 0) {
    partials.store(piece.slot, wave_row, 0, c, tile);
  } else if (c.has_whole_pairs() && c.has(kWaveRows - 1, Columns - 1)) {
    // Stores behind a bounds test would each wait for the one before, so a tile that lies inside C
    // skips the tests.
    tiles::store_sums(c.inside(), tile);
  } else {
    tiles::store_sums(c, tile);
  }
}

// The second launch bound asks for two waves a SIMD, which caps the registers at 256.
template <int Rows, int Columns, class... Orders>
__global__ void __launch_bounds__(kThreads, kBlocksAUnit)
    matmul_mfma(Gemm g, tiles::PartialSums<double> partials, int dies) {
  multiply_piece<Rows, Columns, Orders...>(g, partials, piece_for_die(partials.schedule, dies));
}

// For a batch, a bias or an activation. A taller tile would leave them no registers.
constexpr int kFullRows = 64;

template <int Columns, class... Orders>
__global__ void __launch_bounds__(kThreads, kBlocksAUnit)
    matmul_mfma_full(Batch batch, tiles::PartialSums<double> partials, int dies) {
  const tiles::Piece piece = piece_for_die(partials.schedule, dies);
  multiply_piece<kFullRows, Columns, Orders...>(batch.matrix(piece.matrix), partials, piece);
}

__global__ void __launch_bounds__(tiles::kAddingThreads)
    matmul_mfma_sum(tiles::PartialSums<double> partials, Batch batch) {
  const tiles::Piece tile = tiles::tile_to_add(partials.schedule);
  tiles::add_partial_sums(partials, tile, tiles::output_of<double>(batch.matrix(tile.matrix)),
                          [] {});
}

using DirectTile = tiles::MfmaTile<16, 32>;
using Direct = direct::Product<double, DirectTile, kWaves, 32>;

__global__ void __launch_bounds__(kThreads) matmul_mfma_direct(Gemm g, tiles::TileGrid grid) {
  Direct::run(g, grid);
}

// The direct kernel cannot cut k across blocks, so a long k needs enough tiles to fill the card.
bool suits_direct(const gemmlab::Shape& shape, int units) {
  constexpr int kThin = 32, kLongK = 2048;
  const int tile_count =
      tiles::TileGrid::over(shape, DirectTile::kRows, DirectTile::kColumns).count();
  const bool is_small = tile_count <= units;
  return (is_small || std::min(shape.m, shape.n) <= kThin) &&
         (shape.k <= kLongK || tile_count >= units);
}

// Cuts k into enough parts to fill the card, as long as each part has enough steps to be worth
// storing its partial sums.
int parts_for(const gemmlab::Product& planned, int rows, int columns, int blocks) {
  constexpr int kFewestSteps = 8;
  const gemmlab::Shape shape = planned.shape();
  const int left_over =
      tiles::Schedule::over(shape, planned.batch_count, rows, columns, blocks, 1).tiles % blocks;
  return left_over == 0 ? 1
                        : std::clamp(shape.k / (kFewestSteps * kMfmaDepth), 1, blocks / left_over);
}

template <class Operands>
gemmlab::Launch<Batch> staged_launch(void (*kernel)(Operands, tiles::PartialSums<double>, int),
                                     int rows, int columns, const gemmlab::Product& planned,
                                     int units) {
  const int dies = tiles::count_dies();
  const int resident = kBlocksAUnit * units;
  const tiles::PartialSumsOwner<double> owner(
      tiles::Schedule::over(planned.shape(), planned.batch_count, rows, columns, resident,
                            parts_for(planned, rows, columns, resident)));
  const unsigned blocks = gemmlab::launchable(owner.partials.schedule.pieces(), kThreads);
  return {[=](const Batch& g, hipStream_t stream) {
            const tiles::PartialSums<double>& partials = owner.partials;
            hipLaunchKernelGGL(kernel, blocks, kThreads, 0, stream, Operands{g}, partials, dies);
            if (partials.schedule.slots() == 0) return;
            hipLaunchKernelGGL(matmul_mfma_sum, partials.grid(), partials.block(), 0, stream,
                               partials, g);
          },
          [parts = owner.partials.schedule.parts] {
            return gemmlab::Fields{{"path", "staged"}, {"parts", parts}};
          }};
}

constexpr int kUsualSide = 128;
using TileRows = gemmlab::Compiled<"tile_m", 64, 128>;
using TileColumns = gemmlab::Compiled<"tile_n", 64, 128>;

gemmlab::Launch<Batch> make_launch(const gemmlab::Product& planned, const gemmlab::Params& params) {
  tiles::require_aligned_matrices({planned.a, planned.b, planned.c});
  const gemmlab::LayoutShape shape = planned.shape();
  const int units = gemmlab::multiprocessors();
  // A user who asks for another tile size gets it, even where the direct kernel would suit.
  const bool is_usual_tile = params["tile_m"] == kUsualSide && params["tile_n"] == kUsualSide;
  const bool is_plain = planned.batch_count == 1 && !planned.is_fused();
  if (is_usual_tile && is_plain && suits_direct(shape, units)) {
    return {Direct::launch_of(matmul_mfma_direct, shape).run,
            [] { return gemmlab::Fields{{"path", "direct"}, {"parts", 1}}; }};
  }
  return TileRows::select(params, [&](auto rows) {
    return TileColumns::select(params, [&](auto columns) {
      return tiles::with_orders(shape.layout, [&](auto... orders) {
        constexpr int kRows = decltype(rows)::value, kColumns = decltype(columns)::value;
        return is_plain ? staged_launch(matmul_mfma<kRows, kColumns, decltype(orders)...>, kRows,
                                        kColumns, planned, units)
                        : staged_launch(matmul_mfma_full<kColumns, decltype(orders)...>, kFullRows,
                                        kColumns, planned, units);
      });
    });
  });
}

const gemmlab::Variant<Batch> variant{
    {.name = "matmul_mfma",
     .summary = "AMD matrix cores (v_mfma)",
     .params = {TileRows::param(kUsualSide), TileColumns::param(kUsualSide)},
     .limits = {.archs = gemmlab::archs_with_mfma_f64()},
     .layouts = tiles::any_order_of_a_and_b()},
    make_launch};

}  // namespace
