// Step 5, on NVIDIA. Warps multiply on the FP64 tensor cores, while asynchronous copies keep a
// ring of stages full. Two blocks fit a multiprocessor, so one works during the other's barrier.
// A block's work is in tiles/nvidia/staged_product.hpp.
// gemmlab: step=5 backends=cuda,cpu
#include <gemmlab/gemm.hpp>

#include "tiles/batch_grid.hpp"
#include "tiles/nvidia/staged_product.hpp"

namespace {

constexpr int kRows = 128;
constexpr int kColumns = 64;
constexpr int kThreads = tiles::kCopyingThreads;

using Gemm = gemmlab::FullGemm<double>;
using Stage = tiles::SwizzledStage<double, kRows, kColumns>;

template <int Stages, bool Aligned>
__global__ void __launch_bounds__(kThreads, 2) matmul_mma(Gemm batch, tiles::TileGrid grid) {
  if (tiles::place_in_batch() >= batch.batch_count) return;
  tiles::staged_product<Aligned, Stages>(batch.matrix(tiles::place_in_batch()),
                                         grid.place(static_cast<int>(blockIdx.x)),
                                         gemmlab::dynamic_shared<Stage>());
}

template <int Count>
gemmlab::Launch<Gemm> make_launch(const gemmlab::Product& planned) {
  tiles::require_aligned_matrices({planned.a, planned.b, planned.c});
  const gemmlab::Shape shape = planned.shape();
  const auto grid = tiles::TileGrid::over(shape, kRows, kColumns);
  const auto kernel =
      tiles::rows_are_aligned<double>(shape) ? matmul_mma<Count, true> : matmul_mma<Count, false>;
  gemmlab::allow_dynamic_shared(kernel, Count * sizeof(Stage));
  return {[=](const Gemm& g, hipStream_t stream) {
    hipLaunchKernelGGL(kernel, tiles::grid_over_batch(grid.count(), g.batch_count), kThreads,
                       Count * sizeof(Stage), stream, g, grid);
  }};
}

using Stages = gemmlab::Compiled<"stages", 3, 4>;

const gemmlab::Variant<Gemm> variant{
    {.name = "matmul_mma",
     .summary = "NVIDIA tensor cores (mma.sync), pipelined",
     .params = {Stages::param(4)},
     .limits = {.archs = gemmlab::archs_with_mma_f64()},
     .layouts = tiles::any_order_of_a_and_b()},
    [](const gemmlab::Product& planned, const gemmlab::Params& params) {
      return Stages::select(
          params, [&](auto count) { return make_launch<decltype(count)::value>(planned); });
    }};

}  // namespace
