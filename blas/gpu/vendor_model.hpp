// A hopeful guess at cuBLAS's time on an H100 or H200, in the cycles of our own kernels' models.
// A call is taken from cuBLAS only if we beat even this.
#pragma once

#include "../../variants/gemm/tiles/packet.hpp"
#include "../../variants/gemm/tiles/time_model.hpp"

namespace gemmlab::blas {

template <class T>
double least_vendor_cycles(const LayoutShape& shape, std::int64_t count) {
  constexpr double kProductsACycle = 128;  // on the FP64 tensor cores, and in plain FP32
  constexpr double kLaunch = 8500;
  // The best shares of that peak that it has been seen to reach.
  const double share = sizeof(T) == 4 ? 0.78 : 0.92;
  const double m = shape.m, n = shape.n, k = shape.k;
  const double multiplying = m * n * k / (kProductsACycle * share * multiprocessors());
  const double moving = (m * k + k * n + m * n) * sizeof(T) / tiles::kMemoryBytesACycle;
  return kLaunch + static_cast<double>(count) * std::max(multiplying, moving);
}

}  // namespace gemmlab::blas
