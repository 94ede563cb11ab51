// A GPU's peak rates, measured, for the roofline.
#pragma once

#include <gemmlab/instructions/mfma.hpp>
#include <gemmlab/instructions/mma.hpp>
#include <gemmlab/runtime.hpp>

#include "backends/ceiling.hpp"

namespace gemmlab {

inline constexpr int kPeakTurns = 2048;
inline constexpr int kPeakChains = 8;  // independent sums, to cover the latency

template <class T>
__global__ void gemmlab_peak_vector(T* sink, T factor) {
  T sums[kPeakChains];
  for (int i = 0; i < kPeakChains; ++i) sums[i] = factor * static_cast<T>(threadIdx.x + i);
#pragma unroll 16
  for (int turn = 0; turn < kPeakTurns; ++turn) {
    for (T& sum : sums) sum = sum * factor + factor;
  }
  for (const T sum : sums) {
    if (sum < 0) *sink = sum;
  }
}

template <bool Amd>
__global__ void gemmlab_peak_matrix(double* sink, double factor) {
  amd::Double4 amd_sums[kPeakChains] = {};
  double nvidia_sums[kPeakChains][4] = {};
  for (int turn = 0; turn < kPeakTurns / 8; ++turn) {
#pragma unroll
    for (int i = 0; i < kPeakChains; ++i) {
      if constexpr (Amd) amd::mfma_f64_16x16x4(amd_sums[i], factor + i, factor);
      if constexpr (!Amd)
        nvidia::mma_f64_16x8x8(nvidia_sums[i], {factor, factor, factor, factor},
                               {factor + i, factor});
    }
  }
  for (int i = 0; i < kPeakChains; ++i) {
    if (amd_sums[i][0] + nvidia_sums[i][0] < 0) *sink = 0;
  }
}

inline Fields measure_gpu_ceilings(Device& device) {
  constexpr int kThreads = 256;
  const int blocks = device.info().multiprocessors * 32;
  const DeviceMemory sink = device.allocate(sizeof(double));
  const auto gflops = [&](auto kernel, auto factor, double operations_a_thread) {
    auto* to = reinterpret_cast<decltype(factor)*>(sink.get());
    const double seconds = least_seconds(device, [&] {
      hipLaunchKernelGGL(kernel, blocks, kThreads, 0, static_cast<hipStream_t>(device.stream()), to,
                         factor);
    });
    return operations_a_thread * blocks * kThreads / seconds / 1e9;
  };
  constexpr double kVectorOperations = 2.0 * kPeakTurns * kPeakChains;
  constexpr double kMatrixOperations = 2048.0 * kPeakTurns / 8 * kPeakChains;  // for a wave
  const std::string& arch = device.info().arch;
  double f64 = gflops(gemmlab_peak_vector<double>, 0.5, kVectorOperations);
  if (is_among(arch, archs_with_mfma_f64()))
    f64 = std::max(f64, gflops(gemmlab_peak_matrix<true>, 0.5, kMatrixOperations / amd::kWave));
  if (is_among(arch, archs_with_mma_f64()))
    f64 = std::max(f64, gflops(gemmlab_peak_matrix<false>, 0.5, kMatrixOperations / nvidia::kWarp));
  // 1 GiB in all, which is well past the largest cache.
  return {{"copy_gbs", copy_rate(device, std::size_t{512} << 20)},
          {"f64_gflops", f64},
          {"f32_gflops", gflops(gemmlab_peak_vector<float>, 0.5F, kVectorOperations)}};
}

}  // namespace gemmlab
