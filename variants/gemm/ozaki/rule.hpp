// Which shapes the INT8 route takes, with how many moduli, and in what time.
#pragma once

#include <cmath>
#include <gemmlab/gemm.hpp>

namespace ozaki {

inline constexpr int kTileSide = 256;     // of C, for a cluster of two blocks
inline constexpr int kShallowest = 32;    // below this the verdict's bound leaves too little room
inline constexpr int kDeepest = 131'071;  // past this a sum of byte products can overflow 32 bits

// Fourteen moduli match the error of a plain FP64 sum over k, and seven that of an FP32 sum. A
// small C takes one more, because a vendor's library splits k there, which makes its error smaller.
// So does a short k in FP64, which leaves the guard less room.
template <class T>
int moduli_for(const gemmlab::Shape& shape) {
  const double entries = 1.0 * shape.m * shape.n;
  if (std::is_same_v<T, float>) return entries < 1024.0 * 1024 ? 8 : 7;
  return shape.k < 1024 || entries < 2048.0 * 2048 ? 15 : 14;
}

// In cycles of an H100's multiprocessor, for dense data. The steps run one after the other.
template <class T>
double modelled_cycles(const gemmlab::Shape& shape, int multiprocessors) {
  constexpr double kLaunches = 27000, kEachValueOfK = 9.02, kEpilogue = 2200;
  constexpr double kConvertedBytesACycle = 1050, kRebuiltBytesACycle = 1540;
  if (shape.k < kShallowest || shape.k > kDeepest) return INFINITY;
  const double moduli = moduli_for<T>(shape);
  const double m = gemmlab::round_up<std::int64_t>(shape.m, kTileSide);
  const double n = gemmlab::round_up<std::int64_t>(shape.n, kTileSide);
  const double k = gemmlab::round_up(shape.k, 128);
  const double rounds = std::ceil(m * n / (kTileSide * kTileSide) * moduli * 2 / multiprocessors);
  return kLaunches + (m + n) * k * (sizeof(T) + moduli) / kConvertedBytesACycle +
         rounds * (k * kEachValueOfK + kEpilogue) +
         m * n * (1.5 * sizeof(T) + moduli) / kRebuiltBytesACycle;
}

}  // namespace ozaki
