// The few calls that differ between CUDA, HIP and the cpu backend's emulation of them.
#pragma once

#include <gemmlab/runtime.hpp>

#ifdef GEMMLAB_BACKEND_CUDA_
#include "../../variants/gemm/hopper/driver_function.hpp"
#endif

namespace gemmlab::blas {

#if defined(GEMMLAB_BACKEND_CUDA_)

inline bool is_capturing(hipStream_t stream) {
  cudaStreamCaptureStatus status{};
  check(cudaStreamIsCapturing(stream, &status), "asking about the stream");
  return status != cudaStreamCaptureStatusNone;
}

// A program may reset its device, which frees our workspace. The new context has a new number.
inline unsigned long long context_number() {
  static const auto get_number = hopper::driver_function<decltype(cuCtxGetId)>("cuCtxGetId");
  unsigned long long number = 0;
  if (get_number(nullptr, &number) == CUDA_SUCCESS) return number;
  check(cudaFree(nullptr), "opening the device");  // a new thread has no context yet
  if (get_number(nullptr, &number) == CUDA_SUCCESS) return number;
  throw std::runtime_error("this thread has no CUDA context");
}

using CaptureMode = cudaStreamCaptureMode;
inline void swap_capture_mode(CaptureMode& mode) { cudaThreadExchangeStreamCaptureMode(&mode); }
inline constexpr CaptureMode kRelaxedCapture = cudaStreamCaptureModeRelaxed;

#else

inline unsigned long long context_number() {
  int device = 0;
  check(hipGetDevice(&device), "hipGetDevice");
  return device;
}

#if defined(GEMMLAB_BACKEND_CPU_)

inline bool is_capturing(hipStream_t /*stream*/) { return false; }
using CaptureMode = int;
inline void swap_capture_mode(CaptureMode& /*mode*/) {}
inline constexpr CaptureMode kRelaxedCapture = 0;

#else

inline bool is_capturing(hipStream_t stream) {
  hipStreamCaptureStatus status{};
  check(hipStreamIsCapturing(stream, &status), "asking about the stream");
  return status != hipStreamCaptureStatusNone;
}

using CaptureMode = hipStreamCaptureMode;
inline void swap_capture_mode(CaptureMode& mode) {
  static_cast<void>(hipThreadExchangeStreamCaptureMode(&mode));
}
inline constexpr CaptureMode kRelaxedCapture = hipStreamCaptureModeRelaxed;

#endif
#endif

// While it lives, allocating and asking about events do not break a capture on another stream.
class RelaxedCapture {
 public:
  RelaxedCapture() { swap_capture_mode(mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { swap_capture_mode(mode_); }

 private:
  CaptureMode mode_ = kRelaxedCapture;
};

}  // namespace gemmlab::blas
