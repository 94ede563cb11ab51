// Step 5, on NVIDIA. Warps multiply on the FP64 tensor cores, while asynchronous copies keep a
// ring of stages full. Two blocks fit a multiprocessor, so one works during the other's barrier.
// A block's work is in tiles/nvidia/staged_product.hpp.
// gemmlab: step=5 backends=cuda,cpu
#include <gemmlab/gemm.hpp>

#include "tiles/batch_grid.hpp"
#include "tiles/nvidia/staged_product.hpp"

namespace {

constexpr int kThreads = tiles::kCopyingThreads;

template <class T, int Rows, int Columns, int Stages, bool Aligned>
__global__ void __launch_bounds__(kThreads, Rows == 128  ? 2
                                            : Rows == 64 ? 3
                                                         : 4)
    matmul_mma(gemmlab::FullGemm<T> batch, tiles::TileGrid grid) {
  if (tiles::place_in_batch() >= batch.batch_count) return;
  tiles::staged_product<Aligned, Stages>(
      batch.matrix(tiles::place_in_batch()), grid.place(static_cast<int>(blockIdx.x)),
      gemmlab::dynamic_shared<tiles::SwizzledStage<T, Rows, Columns>>());
}

template <class T, int Rows, int Columns, int Stages>
gemmlab::Launch<gemmlab::FullGemm<T>> launch_with_tile(const gemmlab::Shape& shape) {
  constexpr std::size_t kStageBytes = sizeof(tiles::SwizzledStage<T, Rows, Columns>);
  const auto grid = tiles::TileGrid::over(shape, Rows, Columns);
  const auto kernel = (shape.lda | shape.ldb) % 2 == 0
                          ? matmul_mma<T, Rows, Columns, Stages, true>
                          : matmul_mma<T, Rows, Columns, Stages, false>;
  gemmlab::allow_dynamic_shared(kernel, Stages * kStageBytes);
  // A short k does not use all the stages, which leaves room for more blocks.
  const std::size_t bytes =
      std::min(Stages, gemmlab::ceil_div(shape.k, tiles::kStageDepth)) * kStageBytes;
  return {[=](const gemmlab::FullGemm<T>& batch, hipStream_t stream) {
    hipLaunchKernelGGL(kernel, tiles::grid_over_batch(grid.count(), batch.batch_count), kThreads,
                       bytes, stream, batch, grid);
  }};
}

constexpr int kUsualStages = 4;
using Stages = gemmlab::Compiled<"stages", 3, kUsualStages>;

template <class T>
gemmlab::Launch<gemmlab::FullGemm<T>> make_launch(const gemmlab::Product& planned,
                                                  const gemmlab::Params& params) {
  tiles::require_aligned_matrices({planned.a, planned.b, planned.c});
  const gemmlab::Shape shape = planned.shape();
  // A batch fills the card even with small tiles.
  const int side = planned.batch_count > 1 ? std::max(shape.m, shape.n) : INT32_MAX;
  if (side <= 32) return launch_with_tile<T, 32, 32, kUsualStages>(shape);
  if (side <= 64) return launch_with_tile<T, 64, 64, kUsualStages>(shape);
  return Stages::select(params, [&](auto stages) {
    return launch_with_tile<T, 128, 64, decltype(stages)::value>(shape);
  });
}

template <class T>
gemmlab::Variant<gemmlab::FullGemm<T>> variant() {
  return {{.name = "matmul_mma",
           .summary = "NVIDIA tensor cores (mma.sync), pipelined",
           .params = {Stages::param(kUsualStages)},
           .limits = {.archs = gemmlab::archs_with_mma_f64()},
           .layouts = tiles::any_order_of_a_and_b()},
          make_launch<T>};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();  // widened to f64 on the way into the tensor cores

}  // namespace
