// runner --kernel examples/host_kernel.c --n 256 --threads 1,2
#include <stdint.h>

// C += A * B, row-major. N counts the rows of C, and M its columns.
void gemm_ikj(uint32_t N, uint32_t M, uint32_t K, const double* restrict A, uint32_t ldA,
              const double* restrict B, uint32_t ldB, double* restrict C, uint32_t ldC) {
  for (uint64_t n = 0; n < N; ++n) {
    for (uint64_t k = 0; k < K; ++k) {
      for (uint64_t m = 0; m < M; ++m) C[n * ldC + m] += A[n * ldA + k] * B[k * ldB + m];
    }
  }
}
