// Step 5, on NVIDIA. Warps multiply on the FP64 tensor cores, while asynchronous copies keep a
// ring of stages full. Two blocks fit a multiprocessor, so one works during the other's barrier.
// gemmlab: step=5 backends=cuda,cpu
#include <gemmlab/gemm.hpp>

#include "tiles/epilogue.hpp"
#include "tiles/mma_tile.hpp"
#include "tiles/tile_order.hpp"

namespace {

namespace nvidia = gemmlab::nvidia;

constexpr int kRows = 128;
constexpr int kColumns = 64;
constexpr int kWarpRows = 32;
constexpr int kThreads = kRows / kWarpRows * nvidia::kWarp;

using Stage = tiles::SwizzledStage<kRows, kColumns>;

template <int Stages, bool Aligned, class... Orders>
__global__ void __launch_bounds__(kThreads, 2)
    matmul_mma(gemmlab::Gemm<double> g, tiles::TileGrid grid) {
  static_assert(Stages >= 2, "one stage is multiplied while another fills");
  auto* stages = gemmlab::dynamic_shared<Stage>();
  const int thread = static_cast<int>(threadIdx.x);
  const tiles::TilePlace place = grid.place(static_cast<int>(blockIdx.x));
  const int row0 = place.row * kRows;
  const int column0 = place.column * kColumns;
  const int warp_row = thread / nvidia::kWarp * kWarpRows;
  const int steps = gemmlab::ceil_div(g.k, tiles::kStageDepth);

  // Past the end the group is empty, which keeps the count of groups in flight the same.
  const auto start_filling = [&](int step) {
    if (step < steps) {
      tiles::copy_stage_async<kThreads, Aligned, Orders...>(stages[step % Stages], g, row0, column0,
                                                            step * tiles::kStageDepth, thread);
    }
    nvidia::commit_copies();
  };

  for (int step = 0; step < Stages - 1; ++step) start_filling(step);
  tiles::MmaTile<kWarpRows, kColumns> tile;
  const auto offsets = decltype(tile)::Offsets::in(stages, warp_row, 0);
  for (int step = 0; step < steps; ++step) {
    // After the barrier this step's stage is full, and the last step's is free.
    nvidia::wait_for_copies<Stages - 2>();
    __syncthreads();
    start_filling(step + Stages - 1);
    tile.multiply(&stages[step % Stages], offsets);
  }
  tiles::store_tile(g, tile, row0 + warp_row, column0);
}

using Stages = gemmlab::Compiled<"stages", 3, 4>;

using Gemm = gemmlab::LayoutGemm<double>;

template <int Count, class... Orders>
gemmlab::Launch<Gemm> make_launch(const gemmlab::LayoutShape& shape) {
  const auto grid = tiles::TileGrid::over(shape, kRows, kColumns);
  // Only row-major operands are copied in packets.
  constexpr bool kHasPackets = sizeof...(Orders) < 2;
  const bool aligned = (shape.layout.a_by_columns || shape.lda % 2 == 0) &&
                       (shape.layout.b_by_columns || shape.ldb % 2 == 0);
  const auto kernel =
      aligned ? matmul_mma<Count, kHasPackets, Orders...> : matmul_mma<Count, false, Orders...>;
  gemmlab::allow_dynamic_shared(kernel, Count * sizeof(Stage));
  return {[=](const Gemm& g, hipStream_t stream) {
    hipLaunchKernelGGL(kernel, grid.count(), kThreads, Count * sizeof(Stage), stream,
                       g.without_layout(), grid);
  }};
}

const gemmlab::Variant<Gemm> variant{
    {.name = "matmul_mma",
     .summary = "NVIDIA FP64 tensor cores, pipelined",
     .params = {Stages::param(4)},
     .limits = {.archs = gemmlab::archs_with_mma_f64()},
     .layouts = {"rrr", "rcr", "crr", "ccr"}},
    [](const gemmlab::LayoutShape& shape, const gemmlab::Params& params) {
      return Stages::select(params, [&](auto count) {
        return tiles::with_orders(shape.layout, [&](auto... orders) {
          return make_launch<decltype(count)::value, decltype(orders)...>(shape);
        });
      });
    }};

}  // namespace
