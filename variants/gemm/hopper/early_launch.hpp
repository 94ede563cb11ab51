// Lets a kernel start while the one before it ends, which hides the gap between them. In a build
// for older cards too, or for the CPU, each kernel simply follows the one before.
#pragma once

#include <cuda_runtime.h>

#include <gemmlab/runtime.hpp>

namespace hopper {

#ifdef __CUDA_ARCH_LIST__
inline constexpr bool kCanStartEarly = std::min({__CUDA_ARCH_LIST__}) >= 900;
#else
inline constexpr bool kCanStartEarly = false;
#endif

// The next kernel may start once every block of this one has called let_next_kernel_start. It must
// call wait_for_previous_kernel before it touches this one's results.
__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}
__device__ inline void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

struct LaunchOptions {
  dim3 grid, block;
  std::size_t shared_bytes = 0;
  bool starts_early = true;
  unsigned cluster_blocks = 1;
};

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const LaunchOptions& options, cudaStream_t stream,
            const Arguments&... arguments) {
  cudaLaunchAttribute attributes[2] = {};
  unsigned count = 0;
  if (kCanStartEarly && options.starts_early) {
    attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[count++].val.programmaticStreamSerializationAllowed = 1;
  }
  if (options.cluster_blocks > 1) {
    attributes[count].id = cudaLaunchAttributeClusterDimension;
    attributes[count++].val.clusterDim = {options.cluster_blocks, 1, 1};
  }
  const cudaLaunchConfig_t config{options.grid, options.block, options.shared_bytes,
                                  stream,       attributes,    count};
  gemmlab::check(cudaLaunchKernelEx(&config, kernel, arguments...), "the launch");
}

// Returns how many clusters of `kernel` can run at once. The runtime must be asked, because a
// cluster cannot straddle two groups of multiprocessors (GPCs).
template <class Kernel>
int resident_clusters(Kernel* kernel, unsigned threads, std::size_t shared_bytes, unsigned blocks) {
  cudaLaunchAttribute size{};
  size.id = cudaLaunchAttributeClusterDimension;
  size.val.clusterDim = {blocks, 1, 1};
  const cudaLaunchConfig_t config{
      blocks * gemmlab::multiprocessors(), threads, shared_bytes, nullptr, &size, 1};
  int count = 0;
  gemmlab::check(cudaOccupancyMaxActiveClusters(&count, kernel, &config), "counting clusters");
  // That is for the whole card, of which a stream may own less.
  return std::min<int>(count, gemmlab::multiprocessors() / blocks);
}

}  // namespace hopper
