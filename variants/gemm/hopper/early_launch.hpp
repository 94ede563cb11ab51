// Lets a kernel start while the one before it ends, which hides the gap between them.
#pragma once

#include <gemmlab/runtime.hpp>

namespace hopper {

// A kernel that starts early may do so once all blocks of the one before it have called the first
// of these. It must call the second before it touches that kernel's results.
__device__ inline void let_next_kernel_start() {
  asm volatile("griddepcontrol.launch_dependents;");
}
__device__ inline void wait_for_previous_kernel() {
  asm volatile("griddepcontrol.wait;" ::: "memory");
}

struct LaunchOptions {
  dim3 grid, block;
  std::size_t shared_bytes = 0;
  bool starts_early = true;
};

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const LaunchOptions& options, cudaStream_t stream,
            const Arguments&... arguments) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{options.grid, options.block, options.shared_bytes,
                                  stream,       &attribute,    options.starts_early ? 1U : 0U};
  gemmlab::check(cudaLaunchKernelEx(&config, kernel, arguments...), "the launch");
}

}  // namespace hopper
