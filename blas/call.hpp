// One GEMM as BLAS states it, and BLAS's rules for its arguments.
#pragma once

#include <algorithm>
#include <cstdint>
#include <gemmlab/operands.hpp>
#include <string_view>

namespace gemmlab::blas {

inline bool is_transpose(char operation) { return operation != 'N' && operation != 'n'; }

// The matrices are column-major.
struct Call {
  char transa, transb;
  std::int64_t m, n, k;
  double alpha;
  const void* a;
  std::int64_t lda;
  const void* b;
  std::int64_t ldb;
  double beta;
  void* c;
  std::int64_t ldc;
  bool is_double = true;
  void* stream = nullptr;
  // Of a strided batch, in elements.
  std::int64_t count = 1, stride_a = 0, stride_b = 0, stride_c = 0;

  [[nodiscard]] std::int64_t element_bytes() const { return is_double ? 8 : 4; }
  [[nodiscard]] std::int64_t rows_of_a() const { return is_transpose(transa) ? k : m; }
  [[nodiscard]] std::int64_t rows_of_b() const { return is_transpose(transb) ? n : k; }
  [[nodiscard]] GemmLayout layout() const {
    return {!is_transpose(transa), !is_transpose(transb), true};
  }

  // A and B are then not read.
  [[nodiscard]] bool only_scales_c() const { return alpha == 0 || k == 0; }
  [[nodiscard]] bool changes_nothing() const {
    return m == 0 || n == 0 || (only_scales_c() && beta == 1);
  }

  // One product of the batch, transposed so that C is row-major, as the kernels want it.
  template <class T>
  [[nodiscard]] LayoutGemm<T> product(std::int64_t index = 0) const {
    return LayoutGemm<T>{static_cast<int>(m),
                         static_cast<int>(n),
                         static_cast<int>(k),
                         static_cast<T>(alpha),
                         static_cast<T>(beta),
                         static_cast<const T*>(a) + index * stride_a,
                         static_cast<const T*>(b) + index * stride_b,
                         static_cast<T*>(c) + index * stride_c,
                         lda,
                         ldb,
                         ldc,
                         layout()}
        .transposed();
  }
};

struct BadArgument {
  int number = 0;  // 0 if all are good
  const char* cause = "";
};

// In the order of the reference BLAS.
inline BadArgument bad_shape(const Call& call) {
  const auto is_operation = [](char letter) {
    return std::string_view("NTCntc").find(letter) != std::string_view::npos;
  };
  const auto is_size = [](std::int64_t size) { return size >= 0 && size <= INT32_MAX; };
  const auto holds = [](std::int64_t pitch, std::int64_t rows) {
    return pitch >= std::max<std::int64_t>(1, rows);
  };
  if (!is_operation(call.transa)) return {1, "transa must be N, T or C"};
  if (!is_operation(call.transb)) return {2, "transb must be N, T or C"};
  if (!is_size(call.m)) return {3, "m must be from 0 to 2^31 - 1"};
  if (!is_size(call.n)) return {4, "n must be from 0 to 2^31 - 1"};
  if (!is_size(call.k)) return {5, "k must be from 0 to 2^31 - 1"};
  if (!holds(call.lda, call.rows_of_a())) return {8, "lda must be at least 1 and A's stored rows"};
  if (!holds(call.ldb, call.rows_of_b())) return {10, "ldb must be at least 1 and B's stored rows"};
  if (!holds(call.ldc, call.m)) return {13, "ldc must be at least 1 and m"};
  return {};
}

// BLAS does not look at pointers, but a bad one would end a GPU's whole context.
inline BadArgument bad_argument(const Call& call) {
  const auto is_bad = [&](const void* pointer) {
    return pointer == nullptr ||
           reinterpret_cast<std::uintptr_t>(pointer) % call.element_bytes() != 0;
  };
  if (const BadArgument bad = bad_shape(call); bad.number != 0 || call.changes_nothing())
    return bad;
  if (!call.only_scales_c() && is_bad(call.a)) return {7, "a is null, or splits an element"};
  if (!call.only_scales_c() && is_bad(call.b)) return {9, "b is null, or splits an element"};
  if (is_bad(call.c)) return {12, "c is null, or splits an element"};
  return {};
}

}  // namespace gemmlab::blas
