// The native FP64 kernel: one persistent block a multiprocessor, in which one warpgroup only
// copies and two only multiply. The ring runs on from one tile into the next, so a tile's first
// stages land while the last one's sums are being stored.
#pragma once

#include "consumer.hpp"
#include "producer.hpp"
#include "tensor_map.hpp"

namespace hopper {

template <int Rows, int Columns, bool Aligned>
__global__ void __launch_bounds__(kBlockThreads, 1)
    matmul_hopper(const __grid_constant__ NativeJob job) {
  using L = Layout<Rows, Columns, Aligned>;
  auto& shared = aligned_for_swizzle<typename L::Shared>(gemmlab::dynamic_shared<unsigned char>());
  if (Aligned && threadIdx.x == 32) prefetch_map(job.a);
  if (Aligned && threadIdx.x == 64) prefetch_map(job.b);
  shared.ring.init(Aligned ? 1 : kProducerThreads, L::kTeamWarps * L::kReleasingLanes);
  if (job.run_if != nullptr && *job.run_if == 0) return;
  __syncthreads();
  let_next_kernel_start();

  // The block starts with 168 registers a thread, and the consumers' sums alone take 128.
  if (threadIdx.x < kProducerThreads) {
    shrink_registers<Aligned ? 40 : 56>();
    if constexpr (Aligned) {
      produce_by_engine<L>(job, shared.ring);
    } else {
      produce_by_threads<L>(job, shared.ring);
    }
  } else {
    grow_registers<Aligned ? 232 : 224>();
    consume<L>(job, shared);
  }
}

template <int Rows, int Columns>
class NativeGemm {
 public:
  NativeGemm(const gemmlab::Shape& shape, int parts, const int* run_if = nullptr)
      : blocks_(gemmlab::multiprocessors()),
        schedule_(Schedule::over(shape, Rows, Columns, blocks_, parts)),
        aligned_(tiles::rows_are_aligned<double>(shape)),
        kernel_(aligned_ ? matmul_hopper<Rows, Columns, true>
                         : matmul_hopper<Rows, Columns, false>),
        partials_(gemmlab::workspace<Pair>(workspace_bytes() / sizeof(Pair))),
        run_if_(run_if) {
    gemmlab::allow_dynamic_shared(kernel_, shared_bytes());
  }

  [[nodiscard]] std::size_t workspace_bytes() const {
    return sizeof(double) * Rows * Columns * schedule_.slots();
  }

  void operator()(const gemmlab::Gemm<double>& g, hipStream_t stream) const {
    NativeJob job{run_if_, schedule_, partials_.get(), g, {}, {}};
    if (aligned_) {
      job.a = map_of(g.a, g.m, g.k, g.lda, Rows);
      job.b = map_of(g.b, g.k, g.n, g.ldb, tiles::kStageDepth);
    }
    hipLaunchKernelGGL(kernel_, std::min(blocks_, schedule_.pieces()), kBlockThreads,
                       shared_bytes(), stream, job);
    if (schedule_.slots() == 0) return;
    const dim3 block(kSummingThreads / threads_a_sum(schedule_), threads_a_sum(schedule_));
    const dim3 grid(Rows * Columns / 2 / block.x, schedule_.cut_tiles());
    gemmlab::check(launch_early(matmul_hopper_sum<Rows, Columns>, grid, block, stream, g, schedule_,
                                job.partials),
                   "the launch");
  }

 private:
  [[nodiscard]] std::size_t shared_bytes() const {
    return kSwizzlePeriod + (aligned_ ? sizeof(typename Layout<Rows, Columns, true>::Shared)
                                      : sizeof(typename Layout<Rows, Columns, false>::Shared));
  }

  int blocks_;
  Schedule schedule_;
  bool aligned_;
  void (*kernel_)(NativeJob);
  std::shared_ptr<Pair> partials_;
  const int* run_if_;
};

}  // namespace hopper
