// The kernel for FP8 and INT8. Its tiles, producer and launcher are those of ../half/, as a line of
// a stage has 128 bytes in both.
#pragma once

#include "../half/launcher.hpp"
#include "consumer.hpp"
#include "scale_feed.hpp"

namespace wgmma {

template <int Rows, int Columns>
__global__ void __launch_bounds__(Block<Rows, Columns, true>::kThreads, 1)
    matmul_wgmma_scaled(const __grid_constant__ ScaledJob job) {
  using Shared = Block<Rows, Columns, true>;
  auto& block = hopper::kept_in_register(*gemmlab::dynamic_shared<Shared>());
  // The widest tile leaves no room to align it. With no static shared memory, it is aligned
  // already.
  if (hopper::shared_address(&block) % hopper::kSwizzlePeriod != 0) __trap();
  hopper::let_next_kernel_start();
  using Scales = ScaleFeed<Shared::kSlices, Rows>;
  if (hopper::warp_number() < kGroupWarps) return produce<Scales>(job, job.common, block);
  block.start_consuming(job.common, 1 + Scales::lanes(job));
  ScaledConsumer<Rows, Columns>(job, block).run();
}

// A and B must lie along k, with pitches that are multiples of 16 bytes.
template <BlockTile Tile>
std::function<void(const gemmlab::Product&, hipStream_t)> scaled_launch(
    const gemmlab::Product& planned, const Tiling& tiling) {
  using Shared = Block<Tile.rows, Tile.columns, true>;
  const auto kernel = matmul_wgmma_scaled<Tile.rows, Tile.columns>;
  if (planned.c.type == gemmlab::ElementType::of<gemmlab::Half>())
    return Launcher<gemmlab::Half, ScaledJob>::with_kernel<Shared>(kernel, planned, tiling);
  return Launcher<gemmlab::BFloat16, ScaledJob>::with_kernel<Shared>(kernel, planned, tiling);
}

}  // namespace wgmma
