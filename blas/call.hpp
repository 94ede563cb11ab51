// One call of a GEMM routine, and BLAS's rules for its arguments.
#pragma once

#include <algorithm>
#include <cstdint>
#include <gemmlab/operands.hpp>
#include <string_view>

namespace gemmlab::blas {

struct BadArgument {
  int number = 0;  // 0 if all are good
  const char* cause = "";
};

struct Call {
  Product product;  // with a column-major C
  BadArgument bad_shape = {};
  void* stream = nullptr;
  // Of a strided batch, in elements.
  struct Batch {
    std::int64_t count = 1, stride_a = 0, stride_b = 0, stride_c = 0;
  } batch = {};

  // A and B are then not read.
  [[nodiscard]] bool only_scales_c() const { return product.alpha == 0 || product.k == 0; }
  [[nodiscard]] bool changes_nothing() const {
    return product.m == 0 || product.n == 0 || (only_scales_c() && product.beta == 1);
  }

  // One product of the batch, transposed so that C is row-major, as the kernels want it.
  [[nodiscard]] Product for_kernels(std::int64_t index = 0) const {
    Product own = product;
    own.a.advance(index * batch.stride_a);
    own.b.advance(index * batch.stride_b);
    own.c.advance(index * batch.stride_c);
    return own.transposed();
  }
};

// Every entry point passes BLAS's own list of arguments to this. They are checked in the order of
// the reference BLAS.
inline Call call_of(ElementType type, char transa, char transb, std::int64_t m, std::int64_t n,
                    std::int64_t k, double alpha, const void* a, std::int64_t lda, const void* b,
                    std::int64_t ldb, double beta, void* c, std::int64_t ldc) {
  const auto is_in = [](std::string_view letters, char letter) {
    return letters.find(letter) != std::string_view::npos;
  };
  const auto is_size = [](std::int64_t size) { return size >= 0 && size <= INT32_MAX; };
  const auto holds = [](std::int64_t pitch, std::int64_t rows) {
    return pitch >= std::max<std::int64_t>(1, rows);
  };
  const auto bad = [](int number, const char* cause) { return Call{{}, {number, cause}}; };
  const bool is_a_plain = is_in("Nn", transa), is_b_plain = is_in("Nn", transb);
  if (!is_in("NTCntc", transa)) return bad(1, "transa must be N, T or C");
  if (!is_in("NTCntc", transb)) return bad(2, "transb must be N, T or C");
  if (!is_size(m)) return bad(3, "m must be from 0 to 2^31 - 1");
  if (!is_size(n)) return bad(4, "n must be from 0 to 2^31 - 1");
  if (!is_size(k)) return bad(5, "k must be from 0 to 2^31 - 1");
  if (!holds(lda, is_a_plain ? m : k)) return bad(8, "lda must be at least 1 and A's stored rows");
  if (!holds(ldb, is_b_plain ? k : n)) return bad(10, "ldb must be at least 1 and B's stored rows");
  if (!holds(ldc, m)) return bad(13, "ldc must be at least 1 and m");
  return {{.m = static_cast<int>(m),
           .n = static_cast<int>(n),
           .k = static_cast<int>(k),
           .a = StridedMatrix::with_pitch(a, type, lda, is_a_plain),
           .b = StridedMatrix::with_pitch(b, type, ldb, is_b_plain),
           .c = StridedMatrix::with_pitch(c, type, ldc, true),
           .sum = type.sum(),
           .alpha = alpha,
           .beta = beta}};
}

// BLAS does not look at pointers, but a bad one would end a GPU's whole context.
inline BadArgument bad_argument(const Call& call) {
  const auto is_bad = [](const StridedMatrix& matrix) {
    return matrix.start == nullptr ||
           reinterpret_cast<std::uintptr_t>(matrix.start) % matrix.type.bytes() != 0;
  };
  if (call.bad_shape.number != 0 || call.changes_nothing()) return call.bad_shape;
  if (!call.only_scales_c() && is_bad(call.product.a))
    return {7, "a is null, or splits an element"};
  if (!call.only_scales_c() && is_bad(call.product.b))
    return {9, "b is null, or splits an element"};
  if (is_bad(call.product.c)) return {12, "c is null, or splits an element"};
  return {};
}

}  // namespace gemmlab::blas
