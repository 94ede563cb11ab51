// A whole CUDA program of the kind that courses hand out.
#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

#define N 512
#define T float
using namespace std;

__global__ void fill(T* values, int count) {
  if (threadIdx.x < count) values[threadIdx.x] = 1;
}

// It multiplies C by beta even when that is 0.
// gemmlab: block=8
extern "C" __global__ void sgemm(int rows, int columns, int depth, T alpha, const T* __restrict__ a,
                                 const T* __restrict__ b, T beta, T* c) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows || column >= columns) return;
  T sum = 0;
  for (int i = 0; i < depth; ++i) sum += a[row * depth + i] * b[i * columns + column];
  c[row * columns + column] = alpha * sum + beta * c[row * columns + column];
}

namespace tiled {
__global__ void __launch_bounds__(1024) dynamic(const int* a, const int* b, int* c, size_t n) {
  extern __shared__ int tiles[];
  const size_t side = blockDim.x;
  const size_t row = blockIdx.y * side + threadIdx.y;
  const size_t column = blockIdx.x * side + threadIdx.x;
  int sum = 0;
  for (size_t k0 = 0; k0 < n; k0 += side) {
    tiles[threadIdx.y * side + threadIdx.x] =
        row < n && k0 + threadIdx.x < n ? a[row * n + k0 + threadIdx.x] : 0;
    __syncthreads();
    for (size_t i = 0; i < min(side, n - k0) && column < n; ++i)
      sum += tiles[threadIdx.y * side + i] * b[(k0 + i) * n + column];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}
}  // namespace tiled

__device__ unsigned thread_x() {
  unsigned x = 0;
  asm("mov.u32 %0, %%tid.x;" : "=r"(x));
  return x;
}

__global__ void with_ptx(const double* a, const double* b, double* c, int n) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + thread_x();
  if (row >= n || column >= n) return;
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += a[row * n + i] * b[i * n + column];
  c[row * n + column] = sum;
}

int main() {
  vector<T> result(N * N);
  T* matrix = nullptr;
  if (cudaMalloc(&matrix, N * N * sizeof(T)) != cudaSuccess) return 1;
  fill<<<1, 32>>>(matrix, 32);
  sgemm<<<dim3(N / 8, N / 8), dim3(8, 8)>>>(N, N, N, 1, matrix, matrix, 0, matrix);
  const cudaError_t status =
      cudaMemcpy(result.data(), matrix, N * N * sizeof(T), cudaMemcpyDeviceToHost);
  printf("%s\n", cudaGetErrorString(status));
  return cudaFree(matrix);
}
