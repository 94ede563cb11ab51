// HIP's host calls that only tune a GPU, or ask how to. Here they change nothing, and give answers
// with which any kernel can run.
#pragma once

#include <initializer_list>

#include "host_api.hpp"

enum hipSharedMemConfig {
  hipSharedMemBankSizeDefault,
  hipSharedMemBankSizeFourByte,
  hipSharedMemBankSizeEightByte
};
enum hipLimit_t { hipLimitStackSize, hipLimitPrintfFifoSize, hipLimitMallocHeapSize };
inline constexpr unsigned hipDeviceScheduleAuto = 0, hipDeviceScheduleSpin = 1,
                          hipDeviceScheduleYield = 2, hipDeviceScheduleBlockingSync = 4,
                          hipDeviceMapHost = 8;
inline constexpr unsigned hipHostMallocDefault = 0, hipHostMallocPortable = 1,
                          hipHostMallocMapped = 2;
inline constexpr unsigned hipHostRegisterDefault = 0, hipMemAttachGlobal = 1,
                          hipOccupancyDefault = 0;
inline constexpr int hipCpuDeviceId = -1;

#define GEMMLAB_HINT_(name)                     \
  template <class... Arguments>                 \
  hipError_t name(Arguments... /*arguments*/) { \
    return hipSuccess;                          \
  }
GEMMLAB_HINT_(hipFuncSetCacheConfig)
GEMMLAB_HINT_(hipFuncSetSharedMemConfig)
GEMMLAB_HINT_(hipDeviceSetCacheConfig)
GEMMLAB_HINT_(hipDeviceSetSharedMemConfig)
GEMMLAB_HINT_(hipDeviceSetLimit)
GEMMLAB_HINT_(hipSetDeviceFlags)
GEMMLAB_HINT_(hipHostRegister)
GEMMLAB_HINT_(hipHostUnregister)
GEMMLAB_HINT_(hipMemPrefetchAsync)
#undef GEMMLAB_HINT_

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define GEMMLAB_ANSWER_(name, T, value)                    \
  template <class... Arguments>                            \
  hipError_t name(T* answer, Arguments... /*arguments*/) { \
    *answer = value;                                       \
    return hipSuccess;                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)
GEMMLAB_ANSWER_(hipOccupancyMaxActiveBlocksPerMultiprocessor, int, 1)
GEMMLAB_ANSWER_(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int, 1)
GEMMLAB_ANSWER_(hipDeviceGetCacheConfig, hipFuncCache_t, hipFuncCachePreferNone)
GEMMLAB_ANSWER_(hipDeviceGetSharedMemConfig, hipSharedMemConfig, hipSharedMemBankSizeFourByte)
GEMMLAB_ANSWER_(hipDeviceGetLimit, std::size_t, std::size_t{8} << 20)
#undef GEMMLAB_ANSWER_

inline hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  for (int* priority : {least, greatest}) {
    if (priority != nullptr) *priority = 0;
  }
  return hipSuccess;
}

template <class Kernel>
hipError_t hipOccupancyMaxPotentialBlockSize(int* blocks, int* threads, Kernel /*kernel*/,
                                             std::size_t /*shared*/ = 0, int most_threads = 0) {
  *threads = most_threads > 0 && most_threads < 256 ? most_threads : 256;
  return hipDeviceGetAttribute(blocks, hipDeviceAttributeMultiprocessorCount, 0);
}
