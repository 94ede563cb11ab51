// cuBLAS's entry points.
#include "cublas.hpp"

#include "environment.hpp"
#include "hooks.hpp"

namespace gemmlab::blas::cublas {
namespace {

constexpr const char* kLibrary = "libcublas.";
constexpr int kDefaultTensorAlgorithm = 99;  // an older name for the default
constexpr int kCompute32F = 68, kCompute64F = 70, kCompute32I = 72, kCompute32FFastTf32 = 77;

char letter_for(int operation) { return letter_counted_from(0, operation); }

HandleState state_of(void* handle, const void* caller) {
  constexpr int kScalarsOnHost = 0;
  constexpr int kDefaultMath = 0, kTf32Math = 3, kNoReducedReductions = 16;
  const auto ask = [&](const char* name) {
    return ask_handle<int>(name, kLibrary, handle, caller);
  };
  const auto stream = ask_handle<void*>("cublasGetStream_v2", kLibrary, handle, caller);
  const int math = ask("cublasGetMathMode").value_or(-1) & ~kNoReducedReductions;
  // A program that leaves multiprocessors free for other work would not get that from us.
  const bool is_usual = stream && ask("cublasGetSmCountTarget").value_or(0) == 0;
  return {stream.value_or(nullptr), ask("cublasGetPointerMode_v2") == kScalarsOnHost,
          is_usual && math == kDefaultMath ? Arithmetic::kUsual
          : is_usual && math == kTf32Math  ? Arithmetic::kTf32Allowed
                                           : Arithmetic::kSpecial};
}

Switches::Setting setting_of(const char* variable) {
  using enum Switches::Setting;
  const std::string text = text_in(variable);
  return text.empty() ? kUnset : text == "0" ? kOff : kOn;
}

constexpr Vendor kVendor{kLibrary, "cuda", true, kExecutionFailed, state_of, switches_for};

}  // namespace

std::optional<ElementType> type_named(int type) {
  return type_among({{0, kF32},
                     {1, kF64},
                     {2, ElementType::of<Half>()},
                     {3, ElementType::of<std::int8_t>()},
                     {4, kC64},
                     {5, kC128},
                     {10, ElementType::of<int>()},
                     {14, ElementType::of<BFloat16>()},
                     {28, ElementType::of<E4m3>()},
                     {29, ElementType::of<E5m2>()}},
                    type);
}

Types types_of(int a, int b, int c, int compute, int algorithm) {
  const std::optional<ElementType> of_c = type_named(c);
  const bool is_tf32 = compute == kCompute32FFastTf32, is_complex = of_c && of_c->is_complex();
  std::optional<ElementType> scalars;
  if (compute == kCompute64F) scalars = is_complex ? kC128 : kF64;
  if (compute == kCompute32F || is_tf32) scalars = is_complex ? kC64 : kF32;
  if (compute == kCompute32I) scalars = ElementType::of<int>();
  const bool is_default = algorithm == kDefaultAlgorithm || algorithm == kDefaultTensorAlgorithm;
  return {a == b ? type_named(a) : std::nullopt, of_c, scalars,
          is_tf32      ? Arithmetic::kTf32Allowed
          : is_default ? Arithmetic::kUsual
                       : Arithmetic::kSpecial};
}

Switches switches_for(ElementType part) {
  static const Switches for_doubles{setting_of("CUBLAS_EMULATE_DOUBLE_PRECISION")};
  static const Switches for_floats{setting_of("CUBLAS_EMULATE_SINGLE_PRECISION"),
                                   setting_of("NVIDIA_TF32_OVERRIDE")};
  return part == kF64 ? for_doubles : part == kF32 ? for_floats : Switches();
}

// Loading code waits for the device. Here the program expects that, and in a later call it may not.
extern "C" int cublasCreate_v2(void** handle) {
  const int status = pass_on(kVendor, "cublasCreate_v2", __builtin_return_address(0), handle);
  if (status == 0) prepare_for(kVendor);
  return status;
}

// A program may size its buffers by this, so the idle workspace must count as free.
extern "C" int cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  constexpr const char* kRuntime = "libcudart.";
  constexpr int kSymbolNotFound = 500;
  const auto real = reinterpret_cast<int (*)(std::size_t*, std::size_t*)>(
      real_function("cudaMemGetInfo", kRuntime, __builtin_return_address(0)));
  if (real == nullptr) return report_missing(kRuntime, "cudaMemGetInfo", kSymbolNotFound);
  release_idle_workspace();
  return real(free, total);
}

#define GEMMLAB_HOOK_CUBLAS_IN_(letter, types, suffix, Int)                          \
  GEMMLAB_HOOK_GEMM_(cublas##letter##gemm_v2##suffix, Int, types)                    \
  GEMMLAB_HOOK_STRIDED_GEMM_(cublas##letter##gemmStridedBatched##suffix, Int, types) \
  GEMMLAB_HOOK_LISTED_GEMM_(cublas##letter##gemmBatched##suffix, Int, types)

#define GEMMLAB_HOOK_CUBLAS_(suffix, Int)                                                          \
  GEMMLAB_HOOK_CUBLAS_IN_(D, kDoubles, suffix, Int)                                                \
  GEMMLAB_HOOK_CUBLAS_IN_(S, kFloats, suffix, Int)                                                 \
  GEMMLAB_HOOK_CUBLAS_IN_(Z, kComplexDoubles, suffix, Int)                                         \
  GEMMLAB_HOOK_CUBLAS_IN_(C, kComplexFloats, suffix, Int)                                          \
                                                                                                   \
  GEMMLAB_HOOK_(cublasGemmBatchedEx##suffix, Int, const void* a, int a_type, Int lda,              \
                const void* b, int b_type, Int ldb, const void* beta, void* c, int c_type,         \
                Int ldc, Int count, int compute, int algorithm) {                                  \
    GEMMLAB_INTERCEPT_(cublasGemmBatchedEx##suffix,                                                \
                       types_of(a_type, b_type, c_type, compute, algorithm),                       \
                       (count, 0, 0, 0, true), a, a_type, lda, b, b_type, ldb, beta, c, c_type,    \
                       ldc, count, compute, algorithm);                                            \
  }                                                                                                \
                                                                                                   \
  GEMMLAB_HOOK_(cublasSgemmEx##suffix, Int, const void* a, int a_type, Int lda, const void* b,     \
                int b_type, Int ldb, const void* beta, void* c, int c_type, Int ldc) {             \
    GEMMLAB_INTERCEPT_(cublasSgemmEx##suffix,                                                      \
                       types_of(a_type, b_type, c_type, kCompute32F, kDefaultAlgorithm), (1), a,   \
                       a_type, lda, b, b_type, ldb, beta, c, c_type, ldc);                         \
  }                                                                                                \
                                                                                                   \
  GEMMLAB_HOOK_(cublasGemmEx##suffix, Int, const void* a, int a_type, Int lda, const void* b,      \
                int b_type, Int ldb, const void* beta, void* c, int c_type, Int ldc, int compute,  \
                int algorithm) {                                                                   \
    GEMMLAB_INTERCEPT_(cublasGemmEx##suffix, types_of(a_type, b_type, c_type, compute, algorithm), \
                       (1), a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc, compute,         \
                       algorithm);                                                                 \
  }                                                                                                \
                                                                                                   \
  GEMMLAB_HOOK_(cublasGemmStridedBatchedEx##suffix, Int, const void* a, int a_type, Int lda,       \
                std::int64_t stride_a, const void* b, int b_type, Int ldb, std::int64_t stride_b,  \
                const void* beta, void* c, int c_type, Int ldc, std::int64_t stride_c, Int count,  \
                int compute, int algorithm) {                                                      \
    GEMMLAB_INTERCEPT_(cublasGemmStridedBatchedEx##suffix,                                         \
                       types_of(a_type, b_type, c_type, compute, algorithm),                       \
                       (count, stride_a, stride_b, stride_c), a, a_type, lda, stride_a, b, b_type, \
                       ldb, stride_b, beta, c, c_type, ldc, stride_c, count, compute, algorithm);  \
  }

GEMMLAB_HOOK_CUBLAS_(, int)
GEMMLAB_HOOK_CUBLAS_(_64, std::int64_t)

}  // namespace gemmlab::blas::cublas
