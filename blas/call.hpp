// One call of a GEMM routine, and BLAS's rules for its arguments.
#pragma once

#include <algorithm>
#include <cstdint>
#include <gemmlab/operands.hpp>
#include <string_view>

namespace gemmlab::blas {

// Whether the library has a routine for this type.
constexpr bool has_routine_for(ElementType type) {
  return !type.is_integer() && !type.has_wider_sums();
}

struct BadArgument {
  int number = 0;  // 0 if all are good
  const char* cause = "";
};

// The strides count elements.
struct Batch {
  std::int64_t count = 1, stride_a = 0, stride_b = 0, stride_c = 0;
  bool is_listed = false;  // each operand is an array of pointers

  static Batch listed(std::int64_t count) { return {.count = count, .is_listed = true}; }
};

struct Call {
  Product product;  // with a column-major C
  BadArgument bad_shape = {};
  void* stream = nullptr;
  // A and B are then not read.
  [[nodiscard]] bool only_scales_c() const {
    return (product.alpha == 0 && product.alpha_imag == 0) || product.k == 0;
  }
  [[nodiscard]] bool changes_nothing() const {
    return product.m == 0 || product.n == 0 || product.batch_count == 0 ||
           (only_scales_c() && product.beta == 1 && product.beta_imag == 0);
  }

  // Below 1024 x 1024 x 1024 the host's cost can decide the time, and our routes queue several
  // kernels. A complex multiplication counts as four.
  static std::int64_t fewest_products(ElementType type) {
    return type.is_complex() ? 1 << 28 : 1 << 30;
  }
  [[nodiscard]] bool is_small() const {
    const std::int64_t fewest = fewest_products(product.a.type);
    return std::min(std::int64_t{product.m} * product.n, fewest) * product.k < fewest;
  }

  // A list, or a batch of small matrices, is one launch. A large matrix fills a GPU, and gets the
  // best kernel for a single product.
  [[nodiscard]] bool is_batch_for_one_launch() const {
    return product.c.is_listed || (product.batch_count > 1 && (is_small() || only_scales_c()));
  }

  // Whether our one launch beat cuBLAS on an H200 for every such batch that was tried. cuBLAS
  // spends some nanoseconds on each matrix, however small, and it multiplies floats without tensor
  // cores.
  [[nodiscard]] bool is_gainful_batch() const {
    constexpr int kFewestTiny = 8192, kShortestLargeSide = 96, kShortestLargeK = 32;
    constexpr double kFewestInAll = 0x1p31;
    const ElementType type = product.a.type;
    if (type.is_complex() || product.is_fused()) return false;
    const bool is_float = type == ElementType::of<float>();
    const int m = product.m, n = product.n, k = product.k;
    if (std::max({m, n, k}) <= (product.c.is_listed || is_float ? 16 : 24))
      return product.batch_count >= kFewestTiny && std::min(m, n) > 1;
    return product.batch_count > 1 && is_float && !product.c.is_listed &&
           std::min(m, n) >= kShortestLargeSide && k >= kShortestLargeK &&
           1.0 * product.batch_count * m * n * k >= kFewestInAll;
  }

  // They are on the host, in the type of the sums.
  void read_scalars(const void* alpha, const void* beta) {
    product.sum.part().visit([&]<class T>(T /*part*/) {
      const auto part = [&](const void* scalar, int which) {
        return which < product.sum.parts()
                   ? static_cast<double>(static_cast<const T*>(scalar)[which])
                   : 0;
      };
      product.alpha = part(alpha, 0);
      product.alpha_imag = part(alpha, 1);
      product.beta = part(beta, 0);
      product.beta_imag = part(beta, 1);
    });
  }

  // Transposed so that C is row-major, as the kernels want it.
  [[nodiscard]] Product for_kernels() const { return product.transposed(); }
};

// For an interface that numbers N, T and C in this order from `first`.
inline char letter_counted_from(int first, int operation) {
  return operation >= first && operation < first + 3 ? "NTC"[operation - first] : '?';
}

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
  const auto operand = [&](const void* start, std::int64_t pitch, char letter) {
    StridedMatrix matrix = StridedMatrix::with_pitch(start, type, pitch, is_in("Nn", letter));
    matrix.is_conjugated = type.is_complex() && is_in("Cc", letter);
    return matrix;
  };
  return {{.m = static_cast<int>(m),
           .n = static_cast<int>(n),
           .k = static_cast<int>(k),
           .a = operand(a, lda, transa),
           .b = operand(b, ldb, transb),
           .c = StridedMatrix::with_pitch(c, type, ldc, true),
           .sum = type.sum(),
           .alpha = alpha,
           .beta = beta}};
}

// The same, with pointers to the scalars.
inline Call call_of(ElementType type, char transa, char transb, std::int64_t m, std::int64_t n,
                    std::int64_t k, const void* alpha, const void* a, std::int64_t lda,
                    const void* b, std::int64_t ldb, const void* beta, void* c, std::int64_t ldc) {
  Call call = call_of(type, transa, transb, m, n, k, 1.0, a, lda, b, ldb, 0.0, c, ldc);
  if (call.bad_shape.number != 0) return call;
  if (alpha == nullptr) return {{}, {6, "alpha is null"}};
  if (beta == nullptr) return {{}, {11, "beta is null"}};
  call.read_scalars(alpha, beta);
  return call;
}

// Arguments that only a batch has are numbered after those of BLAS.
inline constexpr int kNumberOfStrideC = 14, kNumberOfCount = 15;

inline Call batched(Call call, const Batch& batch) {
  if (call.bad_shape.number != 0) return call;
  if (batch.count > 1 && !batch.is_listed && batch.stride_c == 0 && !call.changes_nothing())
    return {{}, {kNumberOfStrideC, "stride_c must not be 0"}};
  if (batch.count < 0 || batch.count > INT32_MAX)
    return {{}, {kNumberOfCount, "batch_count must be from 0 to 2^31 - 1"}};
  Product& product = call.product;
  product.batch_count = static_cast<int>(batch.count);
  product.a.is_listed = product.b.is_listed = product.c.is_listed = batch.is_listed;
  if (batch.count <= 1) return call;
  product.a.batch_stride = batch.stride_a;
  product.b.batch_stride = batch.stride_b;
  product.c.batch_stride = batch.stride_c;
  return call;
}

// BLAS does not look at pointers, but a bad one would end a GPU's whole context.
inline BadArgument bad_argument(const Call& call) {
  const auto is_bad = [](const StridedMatrix& matrix) {
    return matrix.start == nullptr ||
           reinterpret_cast<std::uintptr_t>(matrix.start) % matrix.type.part().bytes() != 0;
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
