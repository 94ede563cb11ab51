// A hopeful guess at cuBLAS's time on a Hopper card. It is a bound and not a fit, so that a call is
// taken from cuBLAS only if we beat even this.
#pragma once

#include <algorithm>

#include "card.hpp"

namespace models {

// The speed that a call must keep, beside the vendor's, on the data that suit us least. It is nine
// tenths, and a margin for the models' errors.
inline constexpr double kLeastShareOfVendor = 0.92;
// A complex call is taken if it keeps eight tenths. The sizes that this lets in gain up to twofold.
inline constexpr double kLeastShareIfComplex = 0.82;

template <class T>
double least_vendor_cycles(const gemmlab::Shape& shape, const Card& card, std::int64_t count = 1,
                           bool is_misaligned = false) {
  constexpr double kProductsACycle = 128;  // on the FP64 tensor cores, and in plain FP32
  constexpr double kLaunch = 8500;
  const double m = shape.m, n = shape.n, k = shape.k;
  const auto in_whole_rounds = [&](double rows, double columns, double share_of_peak) {
    const double tiles = static_cast<double>(count) * std::ceil(m / rows) * std::ceil(n / columns);
    // With few tiles it splits k, and so fills the card anyway.
    const double each = tiles / card.multiprocessors;
    return (each < 4 ? each : std::ceil(each)) * rows * columns * k /
           (kProductsACycle * share_of_peak);
  };
  // The shares are the best that it has been seen to reach. In FP64 it is slower if the rows of one
  // operand do not start on 16-byte boundaries, or if those of both miss the 32-byte ones.
  const bool has_aligned_rows = !is_misaligned && (shape.lda | shape.ldb) % 2 == 0 &&
                                (shape.lda % 4 == 0 || shape.ldb % 4 == 0);
  const auto in_fp64 = [&] {
    if (!has_aligned_rows) return in_whole_rounds(32, 32, 0.72);
    return std::min({in_whole_rounds(32, 32, 0.87), in_whole_rounds(128, 64, 0.93),
                     in_whole_rounds(64, 128, 0.93)});
  };
  using Real = gemmlab::PartOf<T>;
  const double multiplying =
      gemmlab::kIsComplex<T>
          ? 4 * static_cast<double>(count) * m * n * k / (kProductsACycle * card.multiprocessors) *
                gemmlab::if_double_else_float<Real>(card.fp64_slowdown / 0.91, 1 / 0.83)
          : gemmlab::if_double_else_float<Real>(in_fp64() * card.fp64_slowdown,
                                                in_whole_rounds(32, 32, 0.78));
  const double moving = card.copying_cycles((m * k + k * n + m * n) * sizeof(T));
  return kLaunch + std::max(multiplying, static_cast<double>(count) * moving);
}

}  // namespace models
