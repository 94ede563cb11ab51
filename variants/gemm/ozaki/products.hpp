// Step three: one INT8 product for each modulus, with the sums reduced to bytes before they leave
// the registers. Two blocks form a cluster on a 256 x 256 tile. Each fetches half of B for both,
// as L2 could not feed them separately.
#pragma once

#include "../hopper/pipeline.hpp"
#include "../tiles/tile_order.hpp"
#include "plan.hpp"
#include "wgmma.hpp"

namespace ozaki {

inline constexpr int kClusterBlocks = 2;
inline constexpr int kSummingThreads = 256;  // two warpgroups of 64 rows
inline constexpr int kProductThreads = kSummingThreads + 32;
inline constexpr int kChunksPerThread = sizeof(WarpgroupSums) / sizeof(int) / sizeof(uint4);

struct ProductStage {
  ResidueBlock a, b[kClusterBlocks];
};
using ProductRing = hopper::Ring<ProductStage, 4>;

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
  for (auto index = static_cast<int>(blockIdx.x / kClusterBlocks); index < tiles * plan.basis.count;
       index += static_cast<int>(gridDim.x / kClusterBlocks)) {
    visit(index / tiles, index % tiles);
  }
}

__device__ inline void fetch_residues(const Plan& plan, ProductRing& ring, unsigned rank) {
  ProductRing::Place place;
  for_each_product(plan, [&](int modulus, int tile) {
    const tiles::TilePlace at = tile_grid(plan).place(tile);
    const auto first_block = [&](const Lines& side, int tile_index) {
      const std::size_t line_block =
          static_cast<std::size_t>(modulus) * (side.padded_count / kBlockSide) +
          kClusterBlocks * tile_index + rank;
      return side.residues + line_block * plan.k_blocks;
    };
    const ResidueBlock* a = first_block(plan.sides[0], at.row);
    const ResidueBlock* b = first_block(plan.sides[1], at.column);
    for (int step = 0; step < plan.k_blocks; ++step, place.advance()) {
      ProductStage& stage = ring.wait_until_empty(place);
      hopper::Barrier& landed = ring.full[place.index];
      landed.arrive_expecting(sizeof stage);
      hopper::copy_bytes(&stage.a, a + step, sizeof(ResidueBlock), landed);
      hopper::multicast_bytes(&stage.b[rank], b + step, sizeof(ResidueBlock), landed, 0b11);
    }
  });
}

__device__ inline void multiply_residues(const Plan& plan, ProductRing& ring, unsigned rank) {
  const unsigned first_row = threadIdx.x / 128 * 64;
  // Both blocks write into each stage, so both must hear that it is free.
  const auto release = [&](int stage) {
    if (threadIdx.x % 32 < kClusterBlocks) ring.empty[stage].arrive_in_block(threadIdx.x % 32);
  };
  ProductRing::Place place;
  WarpgroupSums sums = {};
  for_each_product(plan, [&](int l, int tile) {
    int previous = 0;
    for (int step = 0; step < plan.k_blocks; ++step, place.advance()) {
      const ProductStage& stage = ring.wait_until_full(place);
      const std::uint64_t a = describe_lines(stage.a.chunks[first_row]);
      const std::uint64_t b = describe_lines(stage.b);
      begin_wgmma_group();
#pragma unroll
      for (int i = 0; i < kBlockSide / 32; ++i)
        wgmma_s8_64x256x32(sums, a + 2 * i, b + 2 * i, step > 0 || i > 0);
      commit_wgmma_group();
      wait_for_wgmma<1>();
      if (step > 0) release(previous);
      previous = place.index;
    }
    wait_for_wgmma<0>();
    pin(sums);
    release(previous);

    const Modulus& modulus = plan.basis.moduli[l];
    const auto word = [&](int i) {
      return pack_bytes(modulus.digit_of_sum(sums[i]), modulus.digit_of_sum(sums[i + 1]),
                        modulus.digit_of_sum(sums[i + 2]), modulus.digit_of_sum(sums[i + 3]));
    };
#pragma unroll
    for (int chunk = 0; chunk < kChunksPerThread; ++chunk) {
      const uint4 digits{word(16 * chunk), word(16 * chunk + 4), word(16 * chunk + 8),
                         word(16 * chunk + 12)};
      __stcs(digits_of(plan, kClusterBlocks * tile + rank, chunk) + l * kSummingThreads, digits);
    }
  });
}

__global__ void __cluster_dims__(kClusterBlocks, 1, 1) __launch_bounds__(kProductThreads, 1)
    matmul_ozaki_products(const __grid_constant__ Plan plan) {
  if (*plan.gave_up != 0) return;
  auto& ring = hopper::aligned_for_swizzle<ProductRing>(gemmlab::dynamic_shared<unsigned char>());
  const unsigned rank = blockIdx.x % kClusterBlocks;
  ring.init(1, kClusterBlocks * kSummingThreads / 32);
  hopper::sync_cluster();
  if (threadIdx.x < kSummingThreads) {
    multiply_residues(plan, ring, rank);
  } else if (threadIdx.x == kSummingThreads) {
    fetch_residues(plan, ring, rank);
  }
  // Neither block may end while the other can still signal it.
  hopper::sync_cluster();
}

// How many blocks can run at once. A cluster cannot straddle two groups of multiprocessors.
inline int resident_product_blocks() {
  gemmlab::allow_dynamic_shared(matmul_ozaki_products, ProductRing::kSharedBytes);
  const cudaLaunchConfig_t config{
      dim3(gemmlab::round_up(gemmlab::multiprocessors(), kClusterBlocks)),
      dim3(kProductThreads),
      ProductRing::kSharedBytes,
      nullptr,
      nullptr,
      0};
  int clusters = 0;
  gemmlab::check(cudaOccupancyMaxActiveClusters(&clusters, matmul_ozaki_products, &config),
                 "counting clusters");
  return kClusterBlocks * clusters;
}

}  // namespace ozaki
