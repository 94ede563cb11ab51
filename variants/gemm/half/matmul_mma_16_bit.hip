// Step 5 for FP16 and BF16, on NVIDIA. Four warps each take 64 x 64 sums on mma.sync. Asynchronous
// copies keep a ring of stages full, and ldmatrix reads them in either order.
// gemmlab: name=matmul_mma step=5 backends=cuda,cpu
#include <gemmlab/instructions/load_matrix.hpp>
#include <gemmlab/instructions/mma.hpp>

#include "../tiles/nvidia/swizzled_stage.hpp"
#include "../tiles/orders.hpp"
#include "../tiles/output.hpp"
#include "../tiles/repack.hpp"

namespace {

namespace nvidia = gemmlab::nvidia;

constexpr int kSide = 128;     // of a block's tile
constexpr int kWarpSide = 64;  // which is one square of each operand
constexpr int kStages = 3;
constexpr int kThreads = tiles::kCopyingThreads;

template <class T>
using Stage = tiles::SwizzledStage<T, kSide, kSide>;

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

class WarpTile {
 public:
  template <bool AByColumns, bool BByColumns, class T>
  __device__ void multiply(const tiles::Square<T>& a, const tiles::Square<T>& b) {
#pragma unroll
    for (int step = 0; step < tiles::Square<T>::kSide; step += 16) {
      unsigned rows[kParts][4];
#pragma unroll
      for (int i = 0; i < kParts; ++i) load_lines<!AByColumns>(rows[i], a, 16 * i, step);
#pragma unroll
      for (int j = 0; j < kParts; ++j) {
        unsigned columns[4];
        load_lines<BByColumns>(columns, b, 16 * j, step);
#pragma unroll
        for (int i = 0; i < kParts; ++i) {
          nvidia::mma_16x8x16<T>(sums_[i][2 * j], rows[i], {columns[0], columns[2]});
          nvidia::mma_16x8x16<T>(sums_[i][2 * j + 1], rows[i], {columns[1], columns[3]});
        }
      }
    }
  }

  // These members tell tiles/output.hpp where each sum belongs in C.
  static constexpr int kPairs = 64, kRowPartner = 0;
  __device__ static int row(int index) { return index / 8 * 8 + lane() / 4; }
  __device__ static int column(int index) { return index % 8 * 8 + lane() % 4 * 2; }
  [[nodiscard]] __device__ tiles::Pair<float> pair(int index) const {
    const float* two = &sums_[index / 16][index % 8][index / 8 % 2 * 2];
    return {two[0], two[1]};
  }

 private:
  static constexpr int kParts = kWarpSide / 16;
  float sums_[kParts][2 * kParts][4] = {};
};

template <class T, class... Orders>
__global__ void __launch_bounds__(kThreads, 2)
    matmul_mma(gemmlab::FullGemm<T> batch, bool has_wide_c, tiles::TileGrid grid) {
  constexpr bool kAByColumns = tiles::kHolds<tiles::AByColumns, Orders...>;
  constexpr bool kBByColumns = tiles::kHolds<tiles::BByColumns, Orders...>;
  if (tiles::place_in_batch() >= batch.batch_count) return;
  auto g = batch.matrix(tiles::place_in_batch());
  g.layout = {kAByColumns, kBByColumns, false};  // A constant layout simplifies the copies.
  auto* stages = gemmlab::dynamic_shared<Stage<T>>();
  const int thread = static_cast<int>(threadIdx.x);
  const tiles::TilePlace place = grid.place(static_cast<int>(blockIdx.x));
  const int warp = thread / nvidia::kWarp;
  const int steps = gemmlab::ceil_div(g.k, tiles::Square<T>::kSide);

  tiles::StageCopier<T, kSide, kSide, tiles::Packet<T>::kSize> copier(g, place, 0, thread);
  WarpTile tile;
  tiles::run_ring<kStages>(
      steps, [&](int stage) { copier.start_next(stages[stage]); },
      [&](int stage) {
        tile.multiply<kAByColumns, kBByColumns>(stages[stage].a[warp / 2],
                                                stages[stage].b[warp % 2]);
      });
  tiles::with_output(g, has_wide_c, [&](auto c) {
    tiles::store_sums(c.from(place.row * kSide + warp / 2 * kWarpSide,
                             place.column * kSide + warp % 2 * kWarpSide),
                      tile);
  });
}

template <class T>
gemmlab::Launch<gemmlab::Product> make_launch(const gemmlab::Product& planned) {
  const gemmlab::LayoutShape shape = planned.shape();
  constexpr std::size_t kSharedBytes = kStages * sizeof(Stage<T>);
  const auto grid = tiles::TileGrid::over(shape, kSide, kSide);
  const auto kernel = tiles::with_orders(
      shape.layout, [](auto... orders) { return matmul_mma<T, decltype(orders)...>; });
  gemmlab::allow_dynamic_shared(kernel, kSharedBytes);
  return {[=](const gemmlab::Product& product, hipStream_t stream) {
    hipLaunchKernelGGL(kernel, tiles::grid_over_batch(grid.count(), product.batch_count), kThreads,
                       kSharedBytes, stream, tiles::with_either_c<T>(product),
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
        return tiles::launch_on_copies<T>(product, {product.layout(), true}, make_launch<T>);
      }};
});

}  // namespace
