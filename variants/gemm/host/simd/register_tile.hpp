// The innermost loop: a few rows of C by a few vectors, held in registers along all of k.
#pragma once

#include <algorithm>
#include <gemmlab/epilogue.hpp>
#include <gemmlab/instructions/host_vectors.hpp>
#include <gemmlab/operands.hpp>

namespace simd {

// With a `Pitch`, A is packed with that pitch, and has rows_multiplied(m) rows.
template <class T, int Bytes, int Vectors, int Pitch = 0>
struct RegisterTile {
  using Vector = typename gemmlab::host::VectorOf<T, Bytes>::Type;

  static constexpr int kLanes = Bytes / sizeof(T);
  static constexpr int kColumns = Vectors * kLanes;
  // The sums take three quarters of the registers: 12 of 16, or 24 of AVX-512's 32. That is enough
  // to hide the latency of two multiply-add units.
  static constexpr int kRows = (Bytes == 64 ? 24 : 12) / Vectors;

  // Shorter tiles waste less work on the last rows of C.
  static constexpr int rows_multiplied(int m) {
    return m > 2 * kRows / 3 ? kRows : m > kRows / 3 ? 2 * kRows / 3 : kRows / 3;
  }

  // C = alpha A B + beta C, for a row-major `t` of at most kRows x kColumns. Its B must be readable
  // for all kColumns.
  static void multiply(const gemmlab::LayoutGemm<T>& t) {
    if (rows_multiplied(t.m) == kRows) return multiply_rows<kRows>(t);
    if (rows_multiplied(t.m) > kRows / 3) return multiply_rows<2 * kRows / 3>(t);
    multiply_rows<kRows / 3>(t);
  }

 private:
  template <int Rows>
  static void multiply_rows(const gemmlab::LayoutGemm<T>& t) {
    const T* a[Rows];
#pragma GCC unroll 12
    for (int row = 0; row < Rows; ++row) {
      const int inside = std::min(row, t.m - 1);
      a[row] = t.a + (Pitch != 0 ? row * Pitch : inside * t.lda);
      if (Pitch == 0) continue;  // only small products are unpacked, and their C is in cache
      __builtin_prefetch(t.c + inside * t.ldc, 1);
      __builtin_prefetch(t.c + inside * t.ldc + kColumns - 1, 1);
    }
    Vector sums[Rows][Vectors] = {};
    const T* b = t.b;
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < t.k; ++i, b += t.ldb) {
#pragma GCC unroll 24
      for (int at = 0; at < Rows * Vectors; ++at) {
        sums[at / Vectors][at % Vectors] +=
            a[at / Vectors][i] * *reinterpret_cast<const Vector*>(b + at % Vectors * kLanes);
      }
    }

    const auto epilogue = gemmlab::Epilogue<T>::of(t);
    if (t.m == Rows && t.n == kColumns) {
      T* const corner = t.c;
      const std::int64_t pitch = t.ldc;
#pragma GCC unroll 24
      for (int at = 0; at < Rows * Vectors; ++at) {
        auto* c = reinterpret_cast<Vector*>(corner + at / Vectors * pitch + at % Vectors * kLanes);
        // These copies have a vector's natural alignment, which a reference to one would assume.
        const auto sum = sums[at / Vectors][at % Vectors];
        auto entry = epilogue.reads_c() ? *c : sum;
        epilogue(sum, entry);
        *c = entry;
      }
      return;
    }
    T edge[Rows * kColumns];
#pragma GCC unroll 24
    for (int at = 0; at < Rows * Vectors; ++at)
      *reinterpret_cast<Vector*>(edge + at * kLanes) = sums[at / Vectors][at % Vectors];
    store_ragged(t, edge);
  }

  // Stores a tile at the edge of C. It is not inlined, so that it stays out of the hot code.
  [[gnu::noinline]] static void store_ragged(const gemmlab::LayoutGemm<T>& t, const T* sums) {
    const auto epilogue = gemmlab::Epilogue<T>::of(t);
    for (int row = 0; row < t.m; ++row, sums += kColumns) {
      for (int i = 0; i < t.n; ++i) epilogue(sums[i], t.c[row * t.ldc + i]);
    }
  }
};

}  // namespace simd
