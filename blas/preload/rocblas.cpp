// rocBLAS's entry points, which hipBLAS calls too. The numbers are those of rocblas-types.h.
#include "hooks.hpp"

namespace gemmlab::blas::rocblas {
namespace {

constexpr const char* kLibrary = "librocblas.";
constexpr int kInternalError = 6;

char letter_for(int operation) { return letter_counted_from(111, operation); }

std::optional<ElementType> type_named(int type) {
  return type_among({{150, ElementType::of<Half>()},
                     {151, kF32},
                     {152, kF64},
                     {154, kC64},
                     {155, kC128},
                     {168, ElementType::of<BFloat16>()}},
                    type);
}

// Its general form writes to a matrix D, which need not be C, and can name a kernel.
Types types_of(int a, int b, int c, int compute, bool is_plain) {
  return {a == b ? type_named(a) : std::nullopt, type_named(c), type_named(compute),
          is_plain ? Arithmetic::kUsual : Arithmetic::kSpecial};
}

HandleState state_of(void* handle, const void* caller) {
  constexpr int kScalarsOnHost = 0, kDefaultMath = 0, kXf32Math = 1;
  const auto ask = [&](const char* name) {
    return ask_handle<int>(name, kLibrary, handle, caller);
  };
  const auto stream = ask_handle<void*>("rocblas_get_stream", kLibrary, handle, caller);
  const int math = ask("rocblas_get_math_mode").value_or(-1);
  // In this mode a call only adds up the memory that it would need.
  const auto is_query = reinterpret_cast<bool (*)(void*)>(
      real_function("rocblas_is_device_memory_size_query", kLibrary, caller));
  const bool is_usual = stream && (is_query == nullptr || !is_query(handle));
  return {stream.value_or(nullptr), ask("rocblas_get_pointer_mode") == kScalarsOnHost,
          is_usual && math == kDefaultMath ? Arithmetic::kUsual
          : is_usual && math == kXf32Math  ? Arithmetic::kTf32Allowed
                                           : Arithmetic::kSpecial};
}

constexpr Vendor kVendor{kLibrary,       "hip",    false,
                         kInternalError, state_of, [](ElementType /*part*/) { return Switches(); }};

}  // namespace

#define GEMMLAB_HOOK_ROCBLAS_IN_(letter, types, suffix, Int)                             \
  GEMMLAB_HOOK_GEMM_(rocblas_##letter##gemm##suffix, Int, types)                         \
  GEMMLAB_HOOK_STRIDED_GEMM_(rocblas_##letter##gemm_strided_batched##suffix, Int, types) \
  GEMMLAB_HOOK_LISTED_GEMM_(rocblas_##letter##gemm_batched##suffix, Int, types)

#define GEMMLAB_HOOK_ROCBLAS_(suffix, Int)                                                         \
  GEMMLAB_HOOK_ROCBLAS_IN_(d, kDoubles, suffix, Int)                                               \
  GEMMLAB_HOOK_ROCBLAS_IN_(s, kFloats, suffix, Int)                                                \
  GEMMLAB_HOOK_ROCBLAS_IN_(z, kComplexDoubles, suffix, Int)                                        \
  GEMMLAB_HOOK_ROCBLAS_IN_(c, kComplexFloats, suffix, Int)                                         \
                                                                                                   \
  GEMMLAB_HOOK_(rocblas_gemm_batched_ex##suffix, Int, const void* a, int a_type, Int lda,          \
                const void* b, int b_type, Int ldb, const void* beta, void* c, int c_type,         \
                Int ldc, void* d, int d_type, Int ldd, Int count, int compute, int algorithm,      \
                int solution, unsigned flags) {                                                    \
    const bool is_plain =                                                                          \
        d == c && d_type == c_type && ldd == ldc && algorithm == 0 && flags == 0;                  \
    GEMMLAB_INTERCEPT_(rocblas_gemm_batched_ex##suffix,                                            \
                       types_of(a_type, b_type, c_type, compute, is_plain),                        \
                       (count, 0, 0, 0, true), a, a_type, lda, b, b_type, ldb, beta, c, c_type,    \
                       ldc, d, d_type, ldd, count, compute, algorithm, solution, flags);           \
  }                                                                                                \
                                                                                                   \
  GEMMLAB_HOOK_(rocblas_gemm_ex##suffix, Int, const void* a, int a_type, Int lda, const void* b,   \
                int b_type, Int ldb, const void* beta, void* c, int c_type, Int ldc, void* d,      \
                int d_type, Int ldd, int compute, int algorithm, int solution, unsigned flags) {   \
    const bool is_plain =                                                                          \
        d == c && d_type == c_type && ldd == ldc && algorithm == 0 && flags == 0;                  \
    GEMMLAB_INTERCEPT_(rocblas_gemm_ex##suffix,                                                    \
                       types_of(a_type, b_type, c_type, compute, is_plain), (1), a, a_type, lda,   \
                       b, b_type, ldb, beta, c, c_type, ldc, d, d_type, ldd, compute, algorithm,   \
                       solution, flags);                                                           \
  }                                                                                                \
                                                                                                   \
  GEMMLAB_HOOK_(rocblas_gemm_strided_batched_ex##suffix, Int, const void* a, int a_type, Int lda,  \
                std::int64_t stride_a, const void* b, int b_type, Int ldb, std::int64_t stride_b,  \
                const void* beta, void* c, int c_type, Int ldc, std::int64_t stride_c, void* d,    \
                int d_type, Int ldd, std::int64_t stride_d, Int count, int compute, int algorithm, \
                int solution, unsigned flags) {                                                    \
    const bool is_plain = d == c && d_type == c_type && ldd == ldc && stride_d == stride_c &&      \
                          algorithm == 0 && flags == 0;                                            \
    GEMMLAB_INTERCEPT_(rocblas_gemm_strided_batched_ex##suffix,                                    \
                       types_of(a_type, b_type, c_type, compute, is_plain),                        \
                       (count, stride_a, stride_b, stride_c), a, a_type, lda, stride_a, b, b_type, \
                       ldb, stride_b, beta, c, c_type, ldc, stride_c, d, d_type, ldd, stride_d,    \
                       count, compute, algorithm, solution, flags);                                \
  }

GEMMLAB_HOOK_ROCBLAS_(, int)
GEMMLAB_HOOK_ROCBLAS_(_64, std::int64_t)

}  // namespace gemmlab::blas::rocblas
