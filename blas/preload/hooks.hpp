// The forms of GEMM that cuBLAS and rocBLAS have in common. Their enums pass as ints, and `Int` is
// the type of their sizes. A file that uses these defines kVendor and letter_for(operation).
#pragma once

#include "intercept.hpp"

// The body of a hook. `batch` is the members of a Batch, in brackets. After it come the
// function's own arguments from A on.
#define GEMMLAB_INTERCEPT_(name, its_types, batch, ...)                                \
  const Types types = its_types;                                                       \
  return intercept(                                                                    \
      kVendor, #name,                                                                  \
      {__builtin_return_address(0), handle,                                            \
       batched(call_of(types.a_and_b.value_or(ElementType()), letter_for(transa),      \
                       letter_for(transb), m, n, k, 1.0, a, lda, b, ldb, 0.0, c, ldc), \
               {GEMMLAB_UNWRAP_ batch}),                                               \
       alpha, beta, types},                                                            \
      handle, transa, transb, m, n, k, alpha, __VA_ARGS__)
#define GEMMLAB_UNWRAP_(...) __VA_ARGS__
#define GEMMLAB_HOOK_(name, Int, ...)                                            \
  extern "C" int name(void* handle, int transa, int transb, Int m, Int n, Int k, \
                      const void* alpha, __VA_ARGS__)

#define GEMMLAB_HOOK_GEMM_(name, Int, types)                                                 \
  GEMMLAB_HOOK_(name, Int, const void* a, Int lda, const void* b, Int ldb, const void* beta, \
                void* c, Int ldc) {                                                          \
    GEMMLAB_INTERCEPT_(name, types, (1), a, lda, b, ldb, beta, c, ldc);                      \
  }

#define GEMMLAB_HOOK_STRIDED_GEMM_(name, Int, types)                                              \
  GEMMLAB_HOOK_(name, Int, const void* a, Int lda, std::int64_t stride_a, const void* b, Int ldb, \
                std::int64_t stride_b, const void* beta, void* c, Int ldc, std::int64_t stride_c, \
                Int count) {                                                                      \
    GEMMLAB_INTERCEPT_(name, types, (count, stride_a, stride_b, stride_c), a, lda, stride_a, b,   \
                       ldb, stride_b, beta, c, ldc, stride_c, count);                             \
  }

#define GEMMLAB_HOOK_LISTED_GEMM_(name, Int, types)                                               \
  GEMMLAB_HOOK_(name, Int, const void* a, Int lda, const void* b, Int ldb, const void* beta,      \
                void* c, Int ldc, Int count) {                                                    \
    GEMMLAB_INTERCEPT_(name, types, (count, 0, 0, 0, true), a, lda, b, ldb, beta, c, ldc, count); \
  }

namespace gemmlab::blas {

inline constexpr Types kDoubles{kF64, kF64, kF64}, kFloats{kF32, kF32, kF32};
inline constexpr Types kComplexDoubles{kC128, kC128, kC128}, kComplexFloats{kC64, kC64, kC64};

}  // namespace gemmlab::blas
