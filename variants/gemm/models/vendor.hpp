// A hopeful guess at cuBLAS's time on a Hopper card. It is a bound and not a fit, so that a call is
// taken from cuBLAS only if we beat even this.
#pragma once

#include <algorithm>

#include "card.hpp"

namespace models {

// The speed that a call must keep, beside the vendor's, on the data that suit us least.
inline constexpr double kLeastShareOfVendor = 0.9;

template <class T>
double least_vendor_cycles(const gemmlab::Shape& shape, const Card& card, std::int64_t count = 1,
                           bool is_misaligned = false) {
  constexpr double kProductsACycle = 128;  // on the FP64 tensor cores, and in plain FP32
  constexpr double kLaunch = 8500;
  // The best shares of that peak that it has been seen to reach. In FP64 it has slower kernels for
  // rows that do not start on 16-byte boundaries.
  const bool has_aligned_rows = !is_misaligned && (shape.lda | shape.ldb) % 2 == 0;
  const double share =
      sizeof(T) == 4 ? 0.78 : (has_aligned_rows ? 0.92 : 0.78) / card.fp64_slowdown;
  const double m = shape.m, n = shape.n, k = shape.k;
  const double multiplying = m * n * k / (kProductsACycle * share * card.multiprocessors);
  const double moving = card.copying_cycles((m * k + k * n + m * n) * sizeof(T));
  return kLaunch + static_cast<double>(count) * std::max(multiplying, moving);
}

}  // namespace models
