// The host's peak rates, measured, for the roofline of kernels that run natively.
#pragma once

#include <thread>

#include "backends/ceiling.hpp"
#include "support/machine.hpp"

namespace gemmlab {

inline constexpr int kHostPeakTurns = 1'000'000;
inline constexpr int kHostPeakChains = 12;

template <class Vector>
[[gnu::always_inline]] inline void multiply_add_for_a_while() {
  static volatile double opaque = 0.5;
  const Vector factor = Vector{} + opaque;
  Vector sums[kHostPeakChains];
  for (int i = 0; i < kHostPeakChains; ++i) sums[i] = factor + i;
  for (int turn = 0; turn < kHostPeakTurns; ++turn) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
  for (const Vector& sum : sums) {
    if (sum[0] < 0) opaque = 0;
  }
}

using TwoDoubles = double __attribute__((vector_size(16)));
using FourDoubles = double __attribute__((vector_size(32)));
using EightDoubles = double __attribute__((vector_size(64)));

#ifdef __x86_64__
[[gnu::target("avx2,fma")]] inline void peak_with_avx2() {
  multiply_add_for_a_while<FourDoubles>();
}
[[gnu::target("avx512f")]] inline void peak_with_avx512() {
  multiply_add_for_a_while<EightDoubles>();
}
#endif

// Returns the number of lanes that it used.
inline int run_widest_peak_loop() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return peak_with_avx512(), 8;
  if (__builtin_cpu_supports("fma") && __builtin_cpu_supports("avx2")) return peak_with_avx2(), 4;
#endif
  return multiply_add_for_a_while<TwoDoubles>(), 2;
}

inline Fields measure_host_ceilings(Device& device) {
  int lanes = 0;
  const double seconds = least_seconds(device, [&] {
    std::vector<std::jthread> others;
    while (others.size() + 1 < usable_cores()) others.emplace_back(run_widest_peak_loop);
    lanes = run_widest_peak_loop();
  });
  const double gflops = 2e-9 * kHostPeakTurns * kHostPeakChains * lanes *
                        static_cast<double>(usable_cores()) / seconds;
  // The copy rate is that of one core. The FP32 peak is twice the FP64 one, because a vector holds
  // twice as many floats.
  return {{"copy_gbs", copy_rate(device, std::size_t{64} << 20)},
          {"f64_gflops", gflops},
          {"f32_gflops", 2 * gflops}};
}

}  // namespace gemmlab
