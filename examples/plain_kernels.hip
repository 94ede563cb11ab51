// Kernels as people already have them. Nothing here knows about gemmlab but one comment.
//   runner --kernel examples/plain_kernels.hip
#include <hip/hip_runtime.h>

__global__ void simple(const double* a, const double* b, double* c, int n) {
  const int row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  const int column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (row >= n || column >= n) return;
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += a[row * n + i] * b[i * n + column];
  c[row * n + column] = sum;
}

// Each thread makes 2x2 entries, so a block of 16x16 threads covers 32x32.
// gemmlab: block=16 tile=32
__global__ void four_each(const double* a, const double* b, double* c, int m, int n, int k) {
  const int row0 = static_cast<int>(blockIdx.y * 32 + threadIdx.y);
  const int column0 = static_cast<int>(blockIdx.x * 32 + threadIdx.x);
  for (int row = row0; row < min(m, row0 + 32); row += 16) {
    for (int column = column0; column < min(n, column0 + 32); column += 16) {
      double sum = 0;
      for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
      c[row * n + column] = sum;
    }
  }
}
