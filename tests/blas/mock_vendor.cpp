// It multiplies nothing, and prints what it was given.
#include "mock_vendor.hpp"

#include <cstdlib>
#include <iostream>

namespace {

template <class... Values>
int print_call(const Values&... values) {
  std::cout << "vendor:";
  ((std::cout << ' ' << values), ...) << '\n';
  return 42;
}

template <class T>
int give(T* place, T value) {
  *place = value;
  return 0;
}

}  // namespace

// As a library that warms up does, it can multiply before the preload's own start has run.
[[gnu::constructor]] static void warm_up() {
  if (std::getenv("MOCK_WARMS_UP") == nullptr) return;
  const std::ios_base::Init makes_cout_ready;
  MockHandle handle;
  const double one = 1;
  double c = 0;
  cublasDgemm_v2(&handle, 0, 0, 1, 1, 1, &one, &one, 1, &one, 1, &one, &c, 1);
}

extern "C" {

int cublasGetStream_v2(MockHandle*, void** stream) { return give<void*>(stream, nullptr); }
int cublasGetMathMode(MockHandle* handle, int* mode) { return give(mode, handle->math_mode); }
int cublasGetPointerMode_v2(MockHandle* handle, int* mode) {
  return give(mode, handle->pointer_mode);
}
int rocblas_get_stream(MockHandle*, void** stream) { return give<void*>(stream, nullptr); }
int rocblas_get_math_mode(MockHandle* handle, int* mode) { return give(mode, handle->math_mode); }
int rocblas_get_pointer_mode(MockHandle* handle, int* mode) {
  return give(mode, handle->pointer_mode);
}

int cublasDgemm_v2(MockHandle*, int ta, int tb, int m, int n, int k, const double*, const double*,
                   int lda, const double*, int ldb, const double*, double*, int ldc) {
  return print_call(ta, tb, m, n, k, lda, ldb, ldc);
}

int cublasSgemm_v2_64(MockHandle*, int ta, int tb, std::int64_t m, std::int64_t n, std::int64_t k,
                      const float*, const float*, std::int64_t lda, const float*, std::int64_t ldb,
                      const float*, float*, std::int64_t ldc) {
  return print_call(ta, tb, m, n, k, lda, ldb, ldc);
}

// As a real library may, it goes on to another of its own entry points.
int cublasGemmEx(MockHandle* handle, int ta, int tb, int m, int n, int k, const void* alpha,
                 const void* a, int a_type, int lda, const void* b, int b_type, int ldb,
                 const void* beta, void* c, int c_type, int ldc, int compute, int algorithm) {
  print_call(a_type, b_type, c_type, compute, algorithm);
  return cublasDgemm_v2(handle, ta, tb, m, n, k, static_cast<const double*>(alpha),
                        static_cast<const double*>(a), lda, static_cast<const double*>(b), ldb,
                        static_cast<const double*>(beta), static_cast<double*>(c), ldc);
}

int cublasDgemmStridedBatched(MockHandle*, int, int, int, int, int, const double*, const double*,
                              int, long long stride_a, const double*, int, long long stride_b,
                              const double*, double*, int, long long stride_c, int count) {
  return print_call(stride_a, stride_b, stride_c, count);
}

int cublasDgemmBatched(MockHandle*, int, int, int, int, int, const double*, const double* const*,
                       int lda, const double* const*, int ldb, const double*, double* const*,
                       int ldc, int count) {
  return print_call(lda, ldb, ldc, count);
}

int cublasZgemm_v2(MockHandle*, int ta, int tb, int m, int n, int k, const void*, const void*,
                   int lda, const void*, int ldb, const void*, void*, int ldc) {
  return print_call(ta, tb, m, n, k, lda, ldb, ldc);
}

int cublasLtMatmul() { return print_call("lt"); }

int rocblas_dgemm(MockHandle*, int ta, int tb, int m, int n, int k, const double*, const double*,
                  int lda, const double*, int ldb, const double*, double*, int ldc) {
  return print_call(ta, tb, m, n, k, lda, ldb, ldc);
}
}
