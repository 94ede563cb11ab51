// Step three: one INT8 product for each modulus, with the sums reduced to bytes before they leave
// the registers.
#pragma once

#include "../hopper/byte_products.hpp"
#include "../tiles/tile_order.hpp"
#include "plan.hpp"

namespace ozaki {

using hopper::BytePipeline;
using hopper::kClusterBlocks;
using hopper::kProductThreads;

using hopper::WarpgroupSums;

inline constexpr int kSummingThreads = hopper::kWgmmaThreads;
inline constexpr int kChunksPerThread = sizeof(WarpgroupSums) / sizeof(int) / sizeof(uint4);

__host__ __device__ inline tiles::TileGrid tile_grid(const Plan& plan) {
  return {plan.sides[0].padded_count / kTileSide, plan.sides[1].padded_count / kTileSide};
}

// Where the digits of one thread's 16 entries are for modulus 0. `half_tile` is 2 * tile + rank.
// Those of the next modulus follow kSummingThreads further on.
__device__ inline uint4* digits_of(const Plan& plan, std::size_t half_tile, unsigned chunk) {
  return plan.digits + (half_tile * kChunksPerThread + chunk) * plan.basis.count * kSummingThreads +
         threadIdx.x;
}

// Calls visit(modulus, tile) for this cluster's share. One modulus is done before the next, so
// that the tiles in flight share their operands in L2.
template <class Visit>
__device__ inline void for_each_product(const Plan& plan, Visit visit) {
  const int tiles = tile_grid(plan).count();
  for (int index = BytePipeline::cluster(); index < tiles * plan.basis.count;
       index += BytePipeline::clusters()) {
    visit(index / tiles, index % tiles);
  }
}

__device__ inline void fetch_residues(const Plan& plan, BytePipeline& pipeline) {
  for_each_product(plan, [&](int modulus, int tile) {
    const tiles::TilePlace at = tile_grid(plan).place(tile);
    const auto first_block = [&](const Lines& side, int tile_index) {
      const std::size_t line_block =
          static_cast<std::size_t>(modulus) * (side.padded_count / kBlockSide) +
          kClusterBlocks * tile_index + BytePipeline::rank();
      return side.residues + line_block * plan.k_blocks;
    };
    pipeline.fetch(first_block(plan.sides[0], at.row), first_block(plan.sides[1], at.column),
                   plan.k_blocks);
  });
}

__device__ inline void multiply_residues(const Plan& plan, BytePipeline& pipeline) {
  WarpgroupSums sums = {};
  for_each_product(plan, [&](int l, int tile) {
    pipeline.multiply(sums, plan.k_blocks, false);
    const Modulus& modulus = plan.basis.moduli[l];
    const auto word = [&](int i) {
      return pack_bytes(modulus.digit_of_sum(sums[i]), modulus.digit_of_sum(sums[i + 1]),
                        modulus.digit_of_sum(sums[i + 2]), modulus.digit_of_sum(sums[i + 3]));
    };
#pragma unroll
    for (int chunk = 0; chunk < kChunksPerThread; ++chunk) {
      const uint4 digits{word(16 * chunk), word(16 * chunk + 4), word(16 * chunk + 8),
                         word(16 * chunk + 12)};
      __stcs(digits_of(plan, kClusterBlocks * tile + BytePipeline::rank(), chunk) +
                 l * kSummingThreads,
             digits);
    }
  });
}

__global__ void __cluster_dims__(kClusterBlocks, 1, 1) __launch_bounds__(kProductThreads, 1)
    matmul_ozaki_products(const __grid_constant__ Plan plan) {
  if (*plan.gave_up != 0) return;
  BytePipeline::run([&](BytePipeline& pipeline) { fetch_residues(plan, pipeline); },
                    [&](BytePipeline& pipeline) { multiply_residues(plan, pipeline); });
}

}  // namespace ozaki
