// The limbs' products on Hopper's tensor cores.
#pragma once

#include "../../hopper/int8/byte_products.hpp"
#include "plan.hpp"

namespace limbs {

using hopper::BytePipeline;

template <class Visit>
__device__ inline void for_each_tile(const Plan& plan, Visit visit) {
  BytePipeline::cluster().for_own_share([&] { return plan.grid.count(); },
                                        [&](int tile) { visit(plan.grid.place(tile)); });
}

__device__ inline int own_line_block(int tile_index) {
  return hopper::kClusterBlocks * tile_index + BytePipeline::cluster().rank();
}

__device__ inline void store_sums(const Plan& plan, tiles::TilePlace at,
                                  const hopper::WarpgroupSums& sums) {
  constexpr int kAtOnce = 32;  // as many addends as there are registers for
  const int thread = static_cast<int>(threadIdx.x);
  const int row = own_line_block(at.row) * ByteBlock::kSide + thread / 32 * 16 + thread % 32 / 4;
  const int column = at.column * hopper::kClusterBlocks * ByteBlock::kSide + thread % 4 * 2;
#pragma unroll
  for (int lower = 0; lower < 2; ++lower) {
#pragma unroll
    for (int first = 0; first < 64; first += kAtOnce) {
      store_row<kAtOnce>(
          plan, row + 8 * lower, [&](int i) { return column + (first + i) / 2 * 8 + i % 2; },
          [&](int i) { return sums[(first + i) / 2 * 4 + 2 * lower + i % 2]; });
    }
  }
}

template <int LimbsOfB>
__global__ void __cluster_dims__(hopper::kClusterBlocks, 1, 1)
    __launch_bounds__(hopper::kProductThreads, 1) limbs_wgmma(const __grid_constant__ Plan plan) {
  const int k_blocks = plan.a.k_blocks;
  const auto fetch = [&](BytePipeline& pipeline) {
    for_each_tile(plan, [&](tiles::TilePlace at) {
      for (int d = kLimbsOfA - 1; d >= 0; --d) {
        for (int j = 0; j < products_in<LimbsOfB>(d); ++j) {
          pipeline.fetch(plan.a.first(d - j, own_line_block(at.row)),
                         plan.b.first(j, own_line_block(at.column)), k_blocks);
        }
      }
    });
  };
  const auto sum = [&](BytePipeline& pipeline) {
    for_each_tile(plan, [&](tiles::TilePlace at) {
      hopper::WarpgroupSums sums = {};
#pragma unroll 1
      for (int d = kLimbsOfA - 1; d >= 0; --d) {
#pragma unroll
        for (int& value : sums) value = static_cast<int>(static_cast<unsigned>(value) << 8);
        hopper::pin(sums);
        pipeline.multiply<std::int8_t>(sums, products_in<LimbsOfB>(d) * k_blocks, true);
      }
      store_sums(plan, at, sums);
    });
  };
  BytePipeline::run(fetch, sum);
}

template <int LimbsOfB>
class WgmmaUnit {
 public:
  static constexpr int kTile = hopper::kClusterBlocks * ByteBlock::kSide;

  void launch(const Plan& plan, hipStream_t stream) const {
    hipLaunchKernelGGL(limbs_wgmma<LimbsOfB>, blocks_, hopper::kProductThreads,
                       BytePipeline::Stages::kSharedBytes, stream, plan);
  }

 private:
  int blocks_ = BytePipeline::resident_blocks(limbs_wgmma<LimbsOfB>);
};

}  // namespace limbs
