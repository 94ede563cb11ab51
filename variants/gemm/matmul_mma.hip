// Step 5, on NVIDIA. Warps multiply on the FP64 tensor cores, while asynchronous copies keep a
// ring of stages full. Two blocks fit a multiprocessor, so one works during the other's barrier.
// gemmlab: step=5 backends=cuda,cpu
#include <gemmlab/gemm.hpp>

#include "tiles/epilogue.hpp"
#include "tiles/stage_reader.hpp"

namespace {

namespace nvidia = gemmlab::nvidia;

constexpr int kRows = 128;
constexpr int kColumns = 64;
constexpr int kThreads = tiles::kCopyingThreads;

using Gemm = gemmlab::LayoutGemm<double>;
using Stage = tiles::SwizzledStage<double, kRows, kColumns>;
using Tile = tiles::MmaTile<kRows / 2, kColumns / 2, 2, 2>;  // for each of 2 x 2 warps

template <int Stages, bool Aligned>
__global__ void __launch_bounds__(kThreads, 2) matmul_mma(Gemm g, tiles::TileGrid grid) {
  auto* stages = gemmlab::dynamic_shared<Stage>();
  const int thread = static_cast<int>(threadIdx.x);
  const tiles::TilePlace place = grid.place(static_cast<int>(blockIdx.x));
  // The warps take groups of eight rows and columns in turn, so their corners are eight apart.
  const int warp_row = thread / nvidia::kWarp / 2 * 8;
  const int warp_column = thread / nvidia::kWarp % 2 * 8;
  const int steps = gemmlab::ceil_div(g.k, tiles::kStageDepth);

  tiles::StageCopier<double, kRows, kColumns, Aligned ? 2 : 1> copier(g, place, 0, thread);
  Tile tile;
  const tiles::StageReader<double, Tile> reader(g.layout, warp_row, warp_column);
  tiles::run_ring<Stages>(
      steps, [&](int stage) { copier.start_next(stages[stage]); },
      [&](int stage) { reader.multiply(tile, &stages[stage]); });
  tiles::store_sums(tiles::Output<double>::of(g).from(place.row * kRows + warp_row,
                                                      place.column * kColumns + warp_column),
                    tile);
}

template <int Count>
gemmlab::Launch<Gemm> make_launch(const gemmlab::Shape& shape) {
  const auto grid = tiles::TileGrid::over(shape, kRows, kColumns);
  const auto kernel =
      tiles::rows_are_aligned<double>(shape) ? matmul_mma<Count, true> : matmul_mma<Count, false>;
  gemmlab::allow_dynamic_shared(kernel, Count * sizeof(Stage));
  return {[=](const Gemm& g, hipStream_t stream) {
    hipLaunchKernelGGL(kernel, grid.count(), kThreads, Count * sizeof(Stage), stream, g, grid);
  }};
}

using Stages = gemmlab::Compiled<"stages", 3, 4>;

const gemmlab::Variant<Gemm> variant{
    {.name = "matmul_mma",
     .summary = "NVIDIA tensor cores (mma.sync), pipelined",
     .params = {Stages::param(4)},
     .limits = {.archs = gemmlab::archs_with_mma_f64()},
     .layouts = tiles::any_order_of_a_and_b()},
    [](const gemmlab::Shape& shape, const gemmlab::Params& params) {
      return Stages::select(params,
                            [&](auto count) { return make_launch<decltype(count)::value>(shape); });
    }};

}  // namespace
