// Step 5 for FP16 and BF16, on AMD. Four waves each take 64 x 64 sums on v_mfma_f32_16x16x16. Both
// tiles pass through 32 KiB of LDS, so two blocks fit a compute unit. A lane needs neighbours along
// k, so an operand in the other order is copied first.
// gemmlab: name=matmul_mfma step=5 backends=hip,cpu
#include <gemmlab/instructions/mfma.hpp>

#include "../tiles/lines.hpp"
#include "../tiles/output.hpp"
#include "../tiles/repack.hpp"
#include "../tiles/tile_order.hpp"

namespace {

namespace amd = gemmlab::amd;

constexpr int kSide = 128, kWaveSide = 64, kDepth = 64;
constexpr int kThreads = 4 * amd::kWave;

using Bits = std::uint16_t;  // values are only moved, until the instruction reads them

__device__ int lane() { return static_cast<int>(threadIdx.x % amd::kWave); }

// Each line's packets are shuffled, so that the lanes of a read use different banks.
struct LdsTile {
  __device__ tiles::Packet<Bits>& at(int line, int packet) {
    return packets[line][packet ^ line % 8];
  }

  tiles::Packet<Bits> packets[kSide][kDepth / tiles::Packet<Bits>::kSize];
};

// One thread's part in bringing an operand to LDS. The last tile of k may be partial, so it is
// fetched first, and the main loop needs no bounds test.
class Fetcher {
 public:
  template <class T>
  __device__ Fetcher(const tiles::Lines<T>& lines, int line0, int whole_tiles) {
    const auto* corner = reinterpret_cast<const Bits*>(lines.at(line0, 0));
    const int k0 = whole_tiles * kDepth;
    share_.fetch<true>(corner + k0, lines.pitch, lines.count - line0, lines.length - k0);
    share_.aim(corner, lines.pitch, lines.count - line0, kDepth);
  }

  __device__ void fetch_next() { share_.fetch_next<true>(kDepth); }

  __device__ void publish(LdsTile& tile) const {
#pragma unroll
    for (int i = 0; i < Share::kPackets; ++i)
      tile.at(Share::row(i), Share::column() / tiles::Packet<Bits>::kSize) = share_.packets[i];
  }

 private:
  using Share = tiles::TileShare<Bits, kSide, kDepth, kThreads>;
  Share share_;
};

// B is the instruction's first operand, so that a lane's four sums are neighbours in a row of C.
class WaveTile {
 public:
  template <class T>
  __device__ void multiply(LdsTile& a, int row0, LdsTile& b, int column0) {
    using Halves = tiles::Pair<std::uint64_t>;  // one for each of two instructions
    const auto read = [](LdsTile& tile, int line, int step) {
      return std::bit_cast<Halves>(tile.at(line + lane() % 16, step / 8 + lane() / 16));
    };
#pragma unroll
    for (int step = 0; step < kDepth; step += 32) {
      Halves rows[kParts];
#pragma unroll
      for (int i = 0; i < kParts; ++i) rows[i] = read(a, row0 + 16 * i, step);
#pragma unroll
      for (int j = 0; j < kParts; ++j) {
        const Halves columns = read(b, column0 + 16 * j, step);
#pragma unroll
        for (int i = 0; i < kParts; ++i)
          amd::mfma_16x16x16<T>(sums_[i][j], columns.first, rows[i].first);
#pragma unroll
        for (int i = 0; i < kParts; ++i)
          amd::mfma_16x16x16<T>(sums_[i][j], columns.second, rows[i].second);
      }
    }
  }

  // These members tell tiles/output.hpp where each sum belongs in C.
  static constexpr int kPairs = 32, kRowPartner = 0;
  __device__ static int row(int index) { return index / 8 * 16 + lane() % 16; }
  __device__ static int column(int index) {
    return index % 8 / 2 * 16 + lane() / 16 * 4 + index % 2 * 2;
  }
  [[nodiscard]] __device__ tiles::Pair<float> pair(int index) const {
    const amd::Float4& four = sums_[index / 8][index % 8 / 2];
    return {four[index % 2 * 2], four[index % 2 * 2 + 1]};
  }

 private:
  static constexpr int kParts = kWaveSide / 16;
  amd::Float4 sums_[kParts][kParts] = {};
};

template <class T>
__global__ void __launch_bounds__(kThreads, 2)
    matmul_mfma(gemmlab::FullGemm<T> batch, bool has_wide_c, tiles::TileGrid grid, int dies) {
  __shared__ LdsTile a_tile, b_tile;
  if (tiles::place_in_batch() >= batch.batch_count) return;
  auto g = batch.matrix(tiles::place_in_batch());
  g.layout = {false, true, false};  // A constant layout lets the compiler simplify the loads.
  const tiles::TilePlace place =
      grid.place(tiles::tile_for_die(static_cast<int>(blockIdx.x), grid.count(), dies));
  const int wave = static_cast<int>(threadIdx.x) / amd::kWave;
  const int wave_row = wave / 2 * kWaveSide;
  const int wave_column = wave % 2 * kWaveSide;
  const int whole_tiles = (g.k - 1) / kDepth;
  Fetcher a(tiles::rows_of_a(g), place.row * kSide, whole_tiles);
  Fetcher b(tiles::columns_of_b(g), place.column * kSide, whole_tiles);
  const auto publish = [&] {
    a.publish(a_tile);
    b.publish(b_tile);
    __syncthreads();
  };

  // The next tile's loads are in flight while this tile is multiplied.
  WaveTile tile;
  publish();
#pragma unroll 1
  for (int step = 0; step < whole_tiles; ++step) {
    a.fetch_next();
    b.fetch_next();
    tile.multiply<T>(a_tile, wave_row, b_tile, wave_column);
    __syncthreads();
    publish();
  }
  tile.multiply<T>(a_tile, wave_row, b_tile, wave_column);
  tiles::with_output(g, has_wide_c, [&](auto c) {
    tiles::store_sums(c.from(place.row * kSide + wave_row, place.column * kSide + wave_column),
                      tile);
  });
}

template <class T>
gemmlab::Launch<gemmlab::Product> make_launch(const gemmlab::Product& planned) {
  const gemmlab::LayoutShape shape = planned.shape();
  const auto grid = tiles::TileGrid::over(shape, kSide, kSide);
  const unsigned blocks = gemmlab::launchable(grid.count(), kThreads);
  return {[=, dies = tiles::count_dies()](const gemmlab::Product& product, hipStream_t stream) {
    hipLaunchKernelGGL(matmul_mfma<T>, tiles::grid_over_batch(blocks, product.batch_count),
                       kThreads, 0, stream, tiles::with_either_c<T>(product),
                       tiles::has_wide_c(product), grid, dies);
  }};
}

const bool forms = gemmlab::for_each_16_bit_form([]<class T, class Out>(T, Out) {
  return gemmlab::Variant<gemmlab::FullGemm<T, Out>>{
      {.name = "matmul_mfma",
       .summary = "AMD matrix cores (v_mfma)",
       .limits = {.archs = gemmlab::archs_with_mfma_16_bit()},
       .kernel_regex = "matmul_",
       .layouts = tiles::any_order_of_a_and_b()},
      [](const gemmlab::Product& product, const gemmlab::Params& /*params*/) {
        tiles::require_aligned_matrices({product.c});
        return tiles::launch_on_copies<T>(product, {"rcr", true}, make_launch<T>);
      }};
});

}  // namespace
