// What cuda.hpp has, for HIP.
#pragma once

#include "../scaled_copy.hpp"

namespace gemmlab::blas {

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

// The blocks of the kernels for AMD are not persistent, so a stream with a mask of compute units
// needs no plan of its own.
inline unsigned long long owner_of(hipStream_t /*stream*/) {
  int device = 0;
  check(hipGetDevice(&device), "hipGetDevice");
  return device;
}
inline int multiprocessors_of(hipStream_t /*stream*/) { return multiprocessors(); }

// Asking about one shows whether the module has code for the card.
inline void load_kernels() { allow_dynamic_shared(gemmlab_scaled_copy<float>, 0); }

class StreamOrderedPool {
 public:
  static bool is_supported() {
    return device_attribute(hipDeviceAttributeMemoryPoolsSupported) != 0;
  }

  explicit StreamOrderedPool(int device) {
    hipMemPoolProps properties{};
    properties.allocType = hipMemAllocationTypePinned;
    properties.location = {hipMemLocationTypeDevice, device};
    check(hipMemPoolCreate(&pool_, &properties), "making a memory pool");
    int may_order_streams = 0;
    std::uint64_t kept_bytes = UINT64_MAX;
    check(hipMemPoolSetAttribute(pool_, hipMemPoolReuseAllowInternalDependencies,
                                 &may_order_streams));
    check(hipMemPoolSetAttribute(pool_, hipMemPoolAttrReleaseThreshold, &kept_bytes));
  }

  hipError_t take(void*& memory, std::size_t bytes, hipStream_t stream) {
    return hipMallocFromPoolAsync(&memory, bytes, pool_, stream);
  }
  static hipError_t give_back(void* memory, hipStream_t stream) {
    return hipFreeAsync(memory, stream);
  }

  [[nodiscard]] std::size_t held_bytes() const {
    std::uint64_t bytes = 0;
    static_cast<void>(hipMemPoolGetAttribute(pool_, hipMemPoolAttrReservedMemCurrent, &bytes));
    return bytes;
  }

  bool trim() {
    static_cast<void>(hipMemPoolTrimTo(pool_, 0));
    return held_bytes() > 0;
  }

 private:
  hipMemPool_t pool_ = nullptr;
};

}  // namespace gemmlab::blas
