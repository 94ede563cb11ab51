// The scheme's third step makes one INT8 product for each plane, and reduces the sums to bytes
// before they leave the registers. The guard's proof (see guard.hpp) is such a product too.
#pragma once

#include "digits.hpp"
#include "moduli.hpp"

namespace ozaki {

using hopper::BytePipeline;
using hopper::kProductThreads;
using hopper::WarpgroupSums;

// Some planes of some tiles, over the first blocks of k.
struct Products {
  int first_plane, end_plane, tiles, k_blocks;
};

// This is the body of a kernel. It fetches the operands of each product, and calls use(pipeline,
// sums, plane, tile) to multiply them. One plane is done before the next, so that the tiles in
// flight share their operands in L2.
template <class T, class PlaceOf, class Use>
__device__ inline void multiply_planes(const Plan<T>& plan, const Products& products,
                                       PlaceOf place_of, Use use) {
  const auto for_each_product = [&](auto visit) {
    int tile = BytePipeline::cluster().number();
    for (int plane = products.first_plane; plane < products.end_plane;
         ++plane, tile -= products.tiles) {
      for (; tile < products.tiles; tile += BytePipeline::cluster().in_grid()) visit(plane, tile);
    }
  };
  const auto fetch = [&](BytePipeline& pipeline) {
    for_each_product([&](int plane, int tile) {
      const tiles::TilePlace at = place_of(tile);
      const int half = BytePipeline::cluster().rank() * kBlockSide;
      pipeline.fetch(plan.first_block(plane, at.row * kTileSide + half),
                     plan.first_block(plane, plan.lines_of_a() + at.column * kTileSide + half),
                     products.k_blocks);
    });
  };
  const auto sum = [&](BytePipeline& pipeline) {
    WarpgroupSums sums = {};
    for_each_product([&](int plane, int tile) { use(pipeline, sums, plane, tile); });
  };
  BytePipeline::run(fetch, sum);
}

// A sum that wraps around only gets smaller, so it is still a lower bound.
template <class T>
__global__ void __cluster_dims__(kClusterBlocks, 1, 1) __launch_bounds__(kProductThreads, 1)
    matmul_ozaki_proof(const __grid_constant__ Plan<T> plan) {
  begin_step();
  if (plan.findings->wants_proof == 0) return;
  const int k_blocks = plan.k_blocks(plan.proof.stride);
  multiply_planes(
      plan, {plan.kProofPlane, plan.kProofPlane + 1, plan.grid.count(), k_blocks},
      [&](int tile) { return plan.grid.place(tile); },
      [&](BytePipeline& pipeline, WarpgroupSums& sums, int /*plane*/, int tile) {
        pipeline.multiply<std::uint8_t, true>(sums, k_blocks, false);
        unsigned least = UINT32_MAX;
#pragma unroll
        for (const int sum : sums) least = min(least, static_cast<unsigned>(sum));
        least = __reduce_min_sync(~0U, least);
        if (threadIdx.x % 32 == 0) atomicMin(&plan.proofs[tile], least);
      });
}

template <class T>
__device__ inline void make_digits(BytePipeline& pipeline, WarpgroupSums& sums, const Plan<T>& plan,
                                   int moduli, int plane, int tile) {
  // A longer sum of byte products could overflow 32 bits, so it is folded on the way.
  constexpr int kBlocksASum = 65536 / kBlockSide;
  const Modulus modulus = tables<T>().moduli[0][plane / kParts<T>];
  const unsigned weights = tables<T>().bases[moduli].digit_weights[plane / kParts<T>];
#pragma unroll 1
  for (int left = plan.k_blocks();; left -= kBlocksASum) {
    pipeline.multiply<std::uint8_t, true>(sums, min(left, kBlocksASum), left < plan.k_blocks());
    if (left <= kBlocksASum) break;
#pragma unroll
    for (int& sum : sums) sum = static_cast<int>(folded(sum, modulus.weights[0]));
    hopper::pin(sums);
  }
#pragma unroll
  for (int chunk = 0; chunk < kChunksPerThread; ++chunk) {
    __stcs(digits_of(plan, kClusterBlocks * tile + BytePipeline::cluster().rank(), chunk, plane,
                     threadIdx.x),
           packed<16>([&](int i) {
             return remainder_of(folded(sums[16 * chunk + sum_in_byte<T>(i)], weights), modulus);
           }));
  }
}

template <class T>
__global__ void __cluster_dims__(kClusterBlocks, 1, 1) __launch_bounds__(kProductThreads, 1)
    matmul_ozaki_products(const __grid_constant__ Plan<T> plan) {
  begin_step();
  const int moduli = plan.findings->moduli;
  const int accepted = plan.findings->accepted_tiles;
  if (moduli == 0) return;
  multiply_planes(
      plan, {0, kParts<T> * moduli, accepted, plan.k_blocks()},
      [&](int tile) {
        return accepted == plan.grid.count() ? plan.grid.place(tile) : plan.order[tile];
      },
      [&](BytePipeline& pipeline, WarpgroupSums& sums, int plane, int tile) {
        make_digits(pipeline, sums, plan, moduli, plane, tile);
      });
}

}  // namespace ozaki
