// The few calls that differ between CUDA, HIP and the cpu backend's emulation of them. Each of the
// three files has the same names, and the first says what they mean.
#pragma once

#include <gemmlab/runtime.hpp>

#if defined(GEMMLAB_BACKEND_CUDA_)
#include "platform/cuda.hpp"
#elif defined(GEMMLAB_BACKEND_CPU_)
#include "platform/emulated.hpp"
#else
#include "platform/hip.hpp"
#endif

namespace gemmlab::blas {

// While it lives, allocating and loading code do not break a capture on another stream.
class RelaxedCapture {
 public:
  RelaxedCapture() { swap_capture_mode(mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): only the constructor's call can throw
  ~RelaxedCapture() { swap_capture_mode(mode_); }

 private:
  CaptureMode mode_ = kRelaxedCapture;
};

}  // namespace gemmlab::blas
