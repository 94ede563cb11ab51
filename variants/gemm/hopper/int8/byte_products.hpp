// INT8 products on Hopper. Two blocks form a cluster on a 256 x 256 tile. Each takes 128 rows, and
// fetches half of B for both, as L2 could not feed them separately.
#pragma once

#include "../../tiles/byte_block.hpp"
#include "../byte_instruction.hpp"
#include "../early_launch.hpp"
#include "../skeleton.hpp"

namespace hopper {

inline constexpr int kClusterBlocks = 2;
inline constexpr int kWgmmaThreads = 256;  // two warpgroups of 64 rows
inline constexpr int kProductThreads = kWgmmaThreads + 32;

// One thread's view of the pipeline. One thread of each block fetches and two warpgroups multiply.
// Both sides must go through the same products in the same order.
class BytePipeline {
 public:
  struct Stage {
    tiles::ByteBlock a, b[kClusterBlocks];
  };
  static constexpr int kStages = 4;
  using Stages = Ring<Stage, kStages>;

  // This is the body of a kernel. Each thread calls `fetch` or `sum`, according to its role.
  template <class Fetch, class Sum>
  __device__ static void run(Fetch fetch, Sum sum) {
    BytePipeline pipeline(aligned_for_swizzle<Stages>(gemmlab::dynamic_shared<unsigned char>()));
    pipeline.ring_.init(1, kClusterBlocks * kWgmmaThreads / 32);
    sync_cluster();
    if (warp_number() < kWgmmaThreads / 32) {
      sum(pipeline);
    } else if (threadIdx.x == kWgmmaThreads) {
      fetch(pipeline);
    }
    // Neither block may end while the other can still signal it.
    sync_cluster();
  }

  __device__ static Cluster cluster() { return {true}; }

  // `a` holds this block's rows, and `b` its half of the columns.
  __device__ void fetch(const tiles::ByteBlock* a, const tiles::ByteBlock* b, int k_blocks) {
    producer_.fill(0, k_blocks, [&](Stage& stage, Barrier& landed, int step) {
      landed.arrive_expecting(sizeof stage);
      copy_bytes(&stage.a, a + step, sizeof *a, landed);
      multicast_bytes(&stage.b[cluster().rank()], b + step, sizeof *b, landed, 0b11);
    });
  }

  // Sets `sums` to the product of the next `k_blocks` stages, or adds it to them. With `Staggered`,
  // the second warpgroup does its last stages after the first has ended. Each then has the tensor
  // cores to itself during the other's epilogue.
  template <class Byte, bool Staggered = false>
  __device__ void multiply(WarpgroupSums& sums, int k_blocks, bool accumulate) {
    constexpr int kLead = 3;
    // In a product no longer than the ring, the first warpgroup could signal twice before the
    // second waits.
    const bool staggers = Staggered && k_blocks > kStages;
    const bool follows = warp_number() >= 4;
    const unsigned first_row = warp_number() / 4 * 64;
    const auto issue = [&](int stage, int step) {
      const std::uint64_t a = describe_lines(ring_.stages[stage].a.chunks[first_row]);
      const std::uint64_t b = describe_lines(ring_.stages[stage].b);
      if (staggers && follows && step == k_blocks - kLead) {
        consumer_.catch_up();
        wait_for_other_warpgroup();
      }
      in_wgmma_group([&] {
#pragma unroll
        for (int i = 0; i < tiles::ByteBlock::kSide / 32; ++i)
          multiply_bytes<Byte>(sums, a + 2 * i, b + 2 * i, accumulate || step > 0 || i > 0);
      });
      if (staggers && !follows && step == k_blocks - 1) signal_other_warpgroup();
    };
    consumer_.multiply(sums, k_blocks, issue, [] {});
  }

  // How many blocks of `kernel` can run at once.
  template <class Kernel>
  static int resident_blocks(Kernel* kernel) {
    gemmlab::allow_dynamic_shared(kernel, Stages::kSharedBytes);
    return kClusterBlocks *
           resident_clusters(kernel, kProductThreads, Stages::kSharedBytes, kClusterBlocks);
  }

 private:
  __device__ explicit BytePipeline(Stages& ring) : ring_(ring) {}

  Stages& ring_;
  Producer<Stages> producer_{ring_};
  WgmmaConsumer<Stages> consumer_{ring_, cluster()};
};

}  // namespace hopper
