// The host's peak rates, measured, for the roofline of kernels that run natively.
#pragma once

#include <gemmlab/instructions/host_vectors.hpp>
#include <thread>

#include "backends/ceiling.hpp"
#include "support/machine.hpp"

namespace gemmlab {

inline constexpr int kHostPeakTurns = 4'000'000;  // so that starting the threads hardly counts
inline constexpr int kHostPeakChains = 12;

template <int Bytes>
[[gnu::always_inline]] inline void multiply_add_for_a_while() {
  using Vector = host::VectorOf<double, Bytes>::Type;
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

// Returns the number of lanes that it used.
inline int run_widest_peak_loop() {
  return host::with_vector_bytes(
      host::widest_vector_bytes(), []<int Bytes>(host::VectorBytes<Bytes>) {
        host::Instructions<Bytes>::run([] { multiply_add_for_a_while<Bytes>(); });
        return Bytes / static_cast<int>(sizeof(double));
      });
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
