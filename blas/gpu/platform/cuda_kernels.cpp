// Collects the module's kernels, which the CUDA runtime has no call to list. nvcc's code announces
// each to the runtime as the module loads, and the linker's --wrap sends that call here first.
#include <vector>

namespace gemmlab::blas {

std::vector<const void*>& registered_kernels() {
  static std::vector<const void*> kernels;
  return kernels;
}

}  // namespace gemmlab::blas

// As crt/host_runtime.h declares it.
using RegisterFunction = void(void** module, const char* kernel, char* device_function,
                              const char* name, int thread_limit, void* thread, void* block,
                              void* block_size, void* grid_size, int* warp_size);
extern "C" RegisterFunction __real___cudaRegisterFunction;

extern "C" void __wrap___cudaRegisterFunction(void** module, const char* kernel,
                                              char* device_function, const char* name,
                                              int thread_limit, void* thread, void* block,
                                              void* block_size, void* grid_size, int* warp_size) {
  gemmlab::blas::registered_kernels().push_back(kernel);
  __real___cudaRegisterFunction(module, kernel, device_function, name, thread_limit, thread, block,
                                block_size, grid_size, warp_size);
}
