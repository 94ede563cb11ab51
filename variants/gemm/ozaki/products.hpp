// The scheme's third step makes one INT8 product for each modulus, and reduces the sums to bytes
// before they leave the registers. For sparse data the guard's proof (see guard.hpp) comes first.
#pragma once

#include "../hopper/byte_products.hpp"
#include "plan.hpp"

namespace ozaki {

using hopper::BytePipeline;
using hopper::kClusterBlocks;
using hopper::kProductThreads;
using hopper::WarpgroupSums;

inline constexpr int kSummingThreads = hopper::kWgmmaThreads;
inline constexpr int kChunksPerThread = sizeof(WarpgroupSums) / sizeof(int) / sizeof(uint4);

// Where the digits of one thread's 16 entries are. `half_tile` is 2 * tile + rank.
template <class T>
__device__ inline uint4* digits_of(const Plan<T>& plan, std::size_t half_tile, unsigned chunk,
                                   int modulus, unsigned thread) {
  return plan.digits +
         (half_tile * Format<T>::kMostModuli + modulus) * kChunksPerThread * kSummingThreads +
         (thread / 32 * kChunksPerThread + chunk) * 32 + thread % 32;
}

// This is the body of a kernel. It multiplies `count` planes for each tile that `wanted` accepts,
// and calls finish(plane, tile, sums). One plane is done before the next, so that the tiles in
// flight share their operands in L2.
template <class T, class Wanted, class Finish>
__device__ inline void multiply_planes(const Plan<T>& plan, int first, int count, Wanted wanted,
                                       Finish finish) {
  const tiles::TileGrid& grid = plan.findings.grid;
  const auto for_each_product = [&](auto visit) {
    int tile = BytePipeline::cluster();
    for (int plane = first; plane < first + count; ++plane, tile -= grid.count()) {
      for (; tile < grid.count(); tile += BytePipeline::clusters()) {
        if (wanted(tile)) visit(plane, tile);
      }
    }
  };
  const auto fetch = [&](BytePipeline& pipeline) {
    for_each_product([&](int plane, int tile) {
      const tiles::TilePlace at = grid.place(tile);
      const int rank = BytePipeline::rank();
      pipeline.fetch(plan.first_block(plan.sides[0], plane, kClusterBlocks * at.row + rank),
                     plan.first_block(plan.sides[1], plane, kClusterBlocks * at.column + rank),
                     plan.k_blocks);
    });
  };
  const auto sum = [&](BytePipeline& pipeline) {
    WarpgroupSums sums = {};
    for_each_product([&](int plane, int tile) {
      pipeline.multiply<true>(sums, plan.k_blocks, false);
      finish(plane, tile, sums);
    });
  };
  BytePipeline::run(fetch, sum);
}

template <class T>
__global__ void __cluster_dims__(kClusterBlocks, 1, 1) __launch_bounds__(kProductThreads, 1)
    matmul_ozaki_proof(const __grid_constant__ Plan<T> plan) {
  begin_step();
  const Findings& findings = plan.findings;
  if (findings.flags->gave_up != 0 || findings.flags->needs_proof == 0) return;
  multiply_planes(
      plan, plan.kProofPlane, 1, [](int /*tile*/) { return true; },
      [&](int /*plane*/, int tile, const WarpgroupSums& sums) {
        int least = INT32_MAX;
#pragma unroll
        for (const int sum : sums) least = min(least, sum);
        if (!__any_sync(~0U, least < plan.least_proof) || threadIdx.x % 32 != 0) return;
        if (atomicExch(&findings.is_refused[tile], 1) == 0)
          findings.refused[atomicAdd(&findings.flags->refused_tiles, 1)] = tile;
      });
}

template <class T>
__global__ void __cluster_dims__(kClusterBlocks, 1, 1) __launch_bounds__(kProductThreads, 1)
    matmul_ozaki_products(const __grid_constant__ Plan<T> plan) {
  begin_step();
  const Findings& findings = plan.findings;
  const Findings::Flags flags = *findings.flags;
  if (flags.gave_up != 0) return;
  const Basis<T>& basis = plan.bases[flags.needs_proof];
  multiply_planes(
      plan, 0, basis.count,
      [&](int tile) { return flags.refused_tiles == 0 || findings.is_refused[tile] == 0; },
      [&](int l, int tile, const WarpgroupSums& sums) {
        const Modulus<T>& modulus = basis.moduli[l];
#pragma unroll
        for (int chunk = 0; chunk < kChunksPerThread; ++chunk) {
          __stcs(
              digits_of(plan, kClusterBlocks * tile + BytePipeline::rank(), chunk, l, threadIdx.x),
              pack_16_bytes([&](int i) { return modulus.digit_of(sums[16 * chunk + i]); }));
        }
      });
}

}  // namespace ozaki
