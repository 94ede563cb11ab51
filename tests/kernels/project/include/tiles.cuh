// Kernels in a header. None of them works with a guessed launch.
#pragma once

#include <cublas_v2.h>

#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))

// One row of 64 threads, with x along the rows of C.
template <typename T, int Side = 8>
__global__ void flat(int m, int n, int k, T alpha, const T* a, int lda, const T* b, int ldb, T beta, T* c, int ldc) {
  extern __shared__ unsigned char bytes[];
  T* sums = reinterpret_cast<T*>(bytes);
  const int row = blockIdx.x * Side + threadIdx.x / Side;
  const int column = blockIdx.y * Side + threadIdx.x % Side;
  if (row >= m || column >= n) return;
  sums[threadIdx.x] = 0;
  for (int i = 0; i < k; ++i) sums[threadIdx.x] += a[row * lda + i] * b[i * ldb + column];
  c[row * ldc + column] = alpha * sums[threadIdx.x] + beta * c[row * ldc + column];
}

template <typename T>
void run_template(size_t m, size_t n, size_t k, T const* alpha, T const* A, size_t lda, T const* B, size_t ldb,
                  T const* beta, T* C, size_t ldc, cudaStream_t stream) {
  flat<T><<<dim3(CEIL_DIV(m, 8), CEIL_DIV(n, 8)), 64, 64 * sizeof(T), stream>>>(m, n, k, *alpha, A, lda, B, ldb, *beta, C, ldc);
}
