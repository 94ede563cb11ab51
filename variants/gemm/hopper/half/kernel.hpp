// The kernel for FP16 and BF16. One warpgroup drives TMA, and one or two multiply, each
// on 64 rows. The ring of stages is not drained between tiles.
#pragma once

#include "../early_launch.hpp"
#include "consumer.hpp"
#include "producer.hpp"

namespace wgmma {

template <class T, int Rows, int Columns, bool Fuses>
__global__ void __launch_bounds__(Block<Rows, Columns>::kThreads, 1)
    matmul_wgmma(const __grid_constant__ Job<T> job) {
  auto& block = hopper::kept_in_register(
      hopper::aligned_for_swizzle<Block<Rows, Columns>>(gemmlab::dynamic_shared<unsigned char>()));
  hopper::let_next_kernel_start();
  if (hopper::warp_number() < kGroupWarps) {
    produce(job, job, block);
  } else {
    consume<Fuses>(job, block);
  }
}

template <class T, bool Fuses>
__global__ void __launch_bounds__(tiles::kAddingThreads)
    matmul_wgmma_sum(tiles::PartialSums<float> partials, gemmlab::FullGemm<T> g, bool has_wide_c) {
  const tiles::Piece tile = tiles::tile_to_add(partials.schedule);
  tiles::with_output(tiles::matrix_of<Fuses>(g, tile.matrix), has_wide_c, [&](auto c) {
    tiles::add_partial_sums(partials, tile, c, [] { hopper::wait_for_previous_kernel(); });
  });
}

}  // namespace wgmma
