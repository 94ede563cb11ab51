// The innermost loop: a few rows of C by two vectors, held in registers along all of a block's k.
#pragma once

#include <gemmlab/instructions/host_vectors.hpp>
#include <gemmlab/operands.hpp>

namespace simd {

template <class T, int Bytes>
struct RegisterTile {
  using Vector = typename gemmlab::host::VectorOf<T, Bytes>::Type;

  static constexpr int kLanes = Bytes / sizeof(T);
  static constexpr int kColumns = 2 * kLanes;
  // The sums take three quarters of the registers: 12 of 16, or 24 of AVX-512's 32. That is enough
  // to hide the latency of two multiply-add units.
  static constexpr int kRows = Bytes == 64 ? 12 : 6;
  // Steps of k in a block. Its rows of A then take about half of the L1 cache.
  static constexpr int kDepth = 2048 / sizeof(T);
  // Of A's packed rows. The extra cache line keeps them out of each other's sets.
  static constexpr int kPitch = kDepth + 64 / sizeof(T);

  // C = alpha A B + beta C, for a `t` of at most kRows x kColumns. Its A has the pitch kPitch, and
  // its A and B must be readable for the whole tile.
  static void multiply(const gemmlab::Gemm<T>& t) {
    // Shorter forms, so that the last rows waste little.
    if (t.m > 2 * kRows / 3) return multiply_rows<kRows>(t);
    if (t.m > kRows / 3) return multiply_rows<2 * kRows / 3>(t);
    multiply_rows<kRows / 3>(t);
  }

 private:
  template <int Rows>
  static void multiply_rows(const gemmlab::Gemm<T>& t) {
    for (int row = 0; row < Rows && row < t.m; ++row) {
      __builtin_prefetch(t.c + row * t.ldc, 1);
      __builtin_prefetch(t.c + row * t.ldc + kColumns - 1, 1);
    }
    Vector sums[Rows][2] = {};
    const T* b = t.b;
#pragma GCC unroll 4
    for (const T *a = t.a, *end = t.a + t.k; a != end; ++a, b += t.ldb) {
      const Vector left = *reinterpret_cast<const Vector*>(b);
      const Vector right = *reinterpret_cast<const Vector*>(b + kLanes);
#pragma GCC unroll 12
      for (int row = 0; row < Rows; ++row) {
        sums[row][0] += a[row * kPitch] * left;
        sums[row][1] += a[row * kPitch] * right;
      }
    }

    const T alpha = t.alpha;
    const T beta = t.beta;
    if (t.m == Rows && t.n == kColumns) {
      T* const corner = t.c;
      const std::int64_t pitch = t.ldc;
#pragma GCC unroll 24
      for (int i = 0; i < 2 * Rows; ++i) {
        auto* c = reinterpret_cast<Vector*>(corner + i / 2 * pitch + i % 2 * kLanes);
        *c = beta == 0 ? alpha * sums[i / 2][i % 2] : alpha * sums[i / 2][i % 2] + beta * *c;
      }
      return;
    }
    T edge[Rows][kColumns];
#pragma GCC unroll 24
    for (int i = 0; i < 2 * Rows; ++i)
      *reinterpret_cast<Vector*>(&edge[i / 2][i % 2 * kLanes]) = alpha * sums[i / 2][i % 2];
    for (int row = 0; row < t.m; ++row) {
      T* c = t.c + row * t.ldc;
      for (int i = 0; i < t.n; ++i) c[i] = beta == 0 ? edge[row][i] : edge[row][i] + beta * c[i];
    }
  }
};

}  // namespace simd
