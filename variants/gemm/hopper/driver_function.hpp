// The driver's functions, found through the runtime, so that a module loads where there is no
// driver.
#pragma once

#include <cuda.h>

#include <gemmlab/runtime.hpp>

namespace hopper {

// `version` is the release of CUDA whose form of the function is wanted.
template <class Function>
Function* driver_function(const char* name, [[maybe_unused]] unsigned version = 12000) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  gemmlab::check(
      cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault, nullptr));
#else
  gemmlab::check(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, nullptr));
#endif
  if (function == nullptr) throw std::runtime_error(std::string("the driver lacks ") + name);
  return reinterpret_cast<Function*>(function);
}

}  // namespace hopper
