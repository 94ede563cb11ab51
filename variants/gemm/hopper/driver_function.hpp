// The driver's functions, found through the runtime, so that a module loads where there is no
// driver.
#pragma once

#include <cuda.h>

#include <gemmlab/runtime.hpp>

namespace hopper {

template <class Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  gemmlab::check(
      cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, nullptr));
#else
  gemmlab::check(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, nullptr));
#endif
  if (function == nullptr) throw std::runtime_error(std::string("the driver lacks ") + name);
  return reinterpret_cast<Function*>(function);
}

}  // namespace hopper
