// What the thread that tends the workspace calls goes straight to the driver. The runtime would
// give that thread a context, perhaps on a device that the program never uses.
#pragma once

#include <vector>

#include "../../../variants/gemm/hopper/driver_function.hpp"

// Finds the driver's function once, and calls it.
#define GEMMLAB_DRIVER_(name, ...)                                               \
  [&] {                                                                          \
    static const auto function = hopper::driver_function<decltype(name)>(#name); \
    return function(__VA_ARGS__);                                                \
  }()

namespace gemmlab::blas {

inline bool is_capturing(hipStream_t stream) {
  cudaStreamCaptureStatus status{};
  check(cudaStreamIsCapturing(stream, &status), "asking about the stream");
  return status != cudaStreamCaptureStatusNone;
}

using CaptureMode = CUstreamCaptureMode;
inline void swap_capture_mode(CaptureMode& mode) {
  GEMMLAB_DRIVER_(cuThreadExchangeStreamCaptureMode, &mode);
}
inline constexpr CaptureMode kRelaxedCapture = CU_STREAM_CAPTURE_MODE_RELAXED;

inline CUcontext context_of(hipStream_t stream) {
  CUcontext context = nullptr;
  const auto ask = [&] {
    return GEMMLAB_DRIVER_(cuStreamGetCtx, stream, &context) == CUDA_SUCCESS;
  };
  if (ask()) return context;
  check(cudaFree(nullptr), "opening the device");  // a new thread has no context yet
  if (ask()) return context;
  throw std::runtime_error("the stream has no CUDA context");
}

// Streams with the same number run on the same multiprocessors. A reset gives a device a new one.
inline unsigned long long owner_of(hipStream_t stream) {
  unsigned long long number = 0;
  if (GEMMLAB_DRIVER_(cuCtxGetId, context_of(stream), &number) == CUDA_SUCCESS) return number;
  check(cudaFree(nullptr), "opening the device");  // it has been reset
  GEMMLAB_DRIVER_(cuCtxGetId, context_of(stream), &number);
  return number;
}

// The device's own count allows for MIG and for a share that MPS gives to the whole process. A
// green context, or one that MPS limits, has fewer still.
inline int multiprocessors_of(hipStream_t stream) {
  int count = multiprocessors();
  CUcontext context = context_of(stream);
  CUcontext current = nullptr;
  CUexecAffinityParam affinity{};
  if (GEMMLAB_DRIVER_(cuCtxGetCurrent, &current) == CUDA_SUCCESS && current == context &&
      GEMMLAB_DRIVER_(cuCtxGetExecAffinity, &affinity, CU_EXEC_AFFINITY_TYPE_SM_COUNT) ==
          CUDA_SUCCESS &&
      affinity.param.smCount.val > 0)
    count = std::min<int>(count, affinity.param.smCount.val);
#if CUDA_VERSION >= 12040
  int driver = 0;
  check(cudaDriverGetVersion(&driver));
  CUdevResource owned{};
  if (driver >= 12040 &&
      hopper::driver_function<decltype(cuCtxGetDevResource)>("cuCtxGetDevResource", 12040)(
          context, &owned, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS &&
      owned.sm.smCount > 0)
    count = std::min<int>(count, owned.sm.smCount);
#endif
  return count;
}

// Every kernel of this module. cuda_kernels.cpp collects them.
std::vector<const void*>& registered_kernels();

// CUDA loads a kernel at its first launch, which then waits for all the work on the device.
inline void load_kernels() {
  for (const void* kernel : registered_kernels()) {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "loading the kernels");
  }
}

// Memory that is taken and given back in the order of a stream.
class StreamOrderedPool {
 public:
  static bool is_supported() { return device_attribute(cudaDevAttrMemoryPoolsSupported) != 0; }

  explicit StreamOrderedPool(int device) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    check(cudaMemPoolCreate(&pool_, &properties), "making a memory pool");
    // By default a pool may make one stream wait for another's memory, and empties itself whenever
    // the host waits. Filling it again takes a millisecond for each GiB.
    int may_order_streams = 0;
    std::uint64_t kept_bytes = UINT64_MAX;
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolReuseAllowInternalDependencies,
                                  &may_order_streams));
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept_bytes));
    trim();  // so that this thread is the one that looks up the driver's functions
  }

  hipError_t take(void*& memory, std::size_t bytes, hipStream_t stream) {
    return cudaMallocFromPoolAsync(&memory, bytes, pool_, stream);
  }
  static hipError_t give_back(void* memory, hipStream_t stream) {
    return cudaFreeAsync(memory, stream);
  }

  [[nodiscard]] std::size_t held_bytes() const {
    std::uint64_t bytes = 0;
    GEMMLAB_DRIVER_(cuMemPoolGetAttribute, pool_, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &bytes);
    return bytes;
  }

  // Returns what no product is using to the device, without waiting, and says if any is left.
  bool trim() {
    GEMMLAB_DRIVER_(cuMemPoolTrimTo, pool_, 0);
    return held_bytes() > 0;
  }

 private:
  cudaMemPool_t pool_ = nullptr;
};

}  // namespace gemmlab::blas

#undef GEMMLAB_DRIVER_
