// Step 5 for FP16 and BF16, on NVIDIA. Four warps each take a quarter of a tile on mma.sync.
// Asynchronous copies keep a ring of stages full, and ldmatrix reads them in either order.
// gemmlab: name=matmul_mma step=5 backends=cuda,cpu
#include <gemmlab/instructions/load_matrix.hpp>
#include <gemmlab/instructions/mma.hpp>

#include "../tiles/nvidia/swizzled_stage.hpp"
#include "../tiles/orders.hpp"
#include "../tiles/output.hpp"
#include "../tiles/repack.hpp"

namespace {

namespace nvidia = gemmlab::nvidia;

constexpr int kStages = 3;
constexpr int kThreads = tiles::kCopyingThreads;

template <class T, int Side>
using Stage = tiles::SwizzledStage<T, Side, Side>;

__device__ int lane() { return static_cast<int>(threadIdx.x % nvidia::kWarp); }

// Loads 16 lines by 16 values of k, in the register layout that mma.sync needs for A.
template <bool KIsInner, class T>
__device__ void load_lines(unsigned (&registers)[4], const tiles::Square<T>& square, int line,
                           int step) {
  line += lane() & 8;
  step += lane() / 16 * 8;
  const int byte =
      KIsInner ? square.byte_of(line + lane() % 8, step) : square.byte_of(step + lane() % 8, line);
  nvidia::load_matrices<!KIsInner>(registers, &square.bytes[byte]);
}

template <int Side>
class WarpTile {
 public:
  // Its lines start at `row` and `column` of these squares.
  template <bool AByColumns, bool BByColumns, class T>
  __device__ void multiply(const tiles::Square<T>& a, int row, const tiles::Square<T>& b,
                           int column) {
#pragma unroll
    for (int step = 0; step < tiles::Square<T>::kSide; step += 16) {
      unsigned rows[kParts][4];
#pragma unroll
      for (int i = 0; i < kParts; ++i) load_lines<!AByColumns>(rows[i], a, row + 16 * i, step);
#pragma unroll
      for (int j = 0; j < kParts; ++j) {
        unsigned columns[4];
        load_lines<BByColumns>(columns, b, column + 16 * j, step);
#pragma unroll
        for (int i = 0; i < kParts; ++i) {
          nvidia::mma_16x8x16<T>(sums_[i][2 * j], rows[i], {columns[0], columns[2]});
          nvidia::mma_16x8x16<T>(sums_[i][2 * j + 1], rows[i], {columns[1], columns[3]});
        }
      }
    }
  }

  // These members tell tiles/output.hpp where each sum belongs in C.
  static constexpr int kPairsARow = Side / 8, kPairs = kPairsARow * kPairsARow, kRowPartner = 0;
  __device__ static int row(int index) { return index / kPairsARow * 8 + lane() / 4; }
  __device__ static int column(int index) { return index % kPairsARow * 8 + lane() % 4 * 2; }
  [[nodiscard]] __device__ tiles::Pair<float> pair(int index) const {
    const int group = index / kPairsARow;
    const float* two = &sums_[group / 2][index % kPairsARow][group % 2 * 2];
    return {two[0], two[1]};
  }

 private:
  static constexpr int kParts = Side / 16;
  float sums_[kParts][2 * kParts][4] = {};
};

template <class T, int Side, class... Orders>
__global__ void __launch_bounds__(kThreads, Side == 128 ? 2 : 5)
    matmul_mma(gemmlab::FullGemm<T> batch, bool has_wide_c, tiles::TileGrid grid) {
  constexpr bool kAByColumns = tiles::kHolds<tiles::AByColumns, Orders...>;
  constexpr bool kBByColumns = tiles::kHolds<tiles::BByColumns, Orders...>;
  if (tiles::place_in_batch() >= batch.batch_count) return;
  auto g = batch.matrix(tiles::place_in_batch());
  g.layout = {kAByColumns, kBByColumns, false};  // A constant layout simplifies the copies.
  auto* stages = gemmlab::dynamic_shared<Stage<T, Side>>();
  const int thread = static_cast<int>(threadIdx.x);
  const tiles::TilePlace place = grid.place(static_cast<int>(blockIdx.x));
  constexpr int kSquare = tiles::Square<T>::kSide;
  const int warp = thread / nvidia::kWarp, row = warp / 2 * Side / 2, column = warp % 2 * Side / 2;

  tiles::StageCopier<T, Side, Side, tiles::Packet<T>::kSize> copier(g, place, 0, thread);
  WarpTile<Side / 2> tile;
  tiles::run_ring<kStages>(
      gemmlab::ceil_div(g.k, kSquare), [&](int stage) { copier.start_next(stages[stage]); },
      [&](int stage) {
        tile.template multiply<kAByColumns, kBByColumns>(
            stages[stage].a[row / kSquare], row % kSquare, stages[stage].b[column / kSquare],
            column % kSquare);
      });

  tiles::with_output(g, has_wide_c, [&](auto c) {
    tiles::store_sums(c.from(place.row * Side + row, place.column * Side + column), tile);
  });
}

template <class T, int Side>
gemmlab::Launch<gemmlab::Product> make_launch(const gemmlab::Product& planned) {
  const gemmlab::LayoutShape shape = planned.shape();
  // A short k does not use all the stages, which leaves room for more blocks.
  const std::size_t shared_bytes =
      std::min(kStages, gemmlab::ceil_div(shape.k, tiles::Square<T>::kSide)) *
      sizeof(Stage<T, Side>);
  const auto grid = tiles::TileGrid::over(shape, Side, Side);
  const auto kernel = tiles::with_orders(
      shape.layout, [](auto... orders) { return matmul_mma<T, Side, decltype(orders)...>; });
  gemmlab::allow_dynamic_shared(kernel, kStages * sizeof(Stage<T, Side>));
  return {[=](const gemmlab::Product& product, hipStream_t stream) {
    hipLaunchKernelGGL(kernel, tiles::grid_over_batch(grid.count(), product.batch_count), kThreads,
                       shared_bytes, stream, tiles::with_either_c<T>(product),
                       tiles::has_wide_c(product), grid);
  }};
}

const bool forms = gemmlab::for_each_16_bit_form([]<class T, class Out>(T, Out) {
  return gemmlab::Variant<gemmlab::FullGemm<T, Out>>{
      {.name = "matmul_mma",
       .summary = "NVIDIA tensor cores (mma.sync), pipelined",
       .limits = {.archs = gemmlab::archs_with_mma_16_bit()},
       .kernel_regex = "matmul_",
       .layouts = tiles::any_order_of_a_and_b()},
      [](const gemmlab::Product& product, const gemmlab::Params& /*params*/) {
        tiles::require_aligned_matrices({product.c});
        const bool is_batch_of_small =
            product.batch_count > 1 && std::max(product.m, product.n) <= 64;
        return tiles::launch_on_copies<T>(
            product, {product.layout(), true},
            is_batch_of_small ? make_launch<T, 64> : make_launch<T, 128>);
      }};
});

}  // namespace
