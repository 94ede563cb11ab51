// Forms of kernel and launcher that public code has. All are right, but for the last two.
#include <cuda_fp16.h>

__device__ float entry_of(const float* a, const float* b, int at, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += a[at / n * n + i] * b[i * n + at % n];
  return sum;
}

__global__ void flat(const float* a, const float* b, float* c, int n, float kept) {
  extern __shared__ float staged[];
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= n * n) return;
  staged[threadIdx.x] = 0;
#if __CUDA_ARCH__ >= 700
  staged[threadIdx.x] = entry_of(a, b, at, n) * __expf(0) * rsqrtf(1);
#endif
  c[at] = staged[threadIdx.x] + (kept == 0 ? 0 : c[at]);
}

void asks_the_runtime(const float* a, const float* b, float* c, int n) {
  int blocks = 0, threads = 0, most_bytes = 0;
  cudaDeviceSetLimit(cudaLimitStackSize, 2048);
  cudaDeviceGetAttribute(&most_bytes, cudaDevAttrMaxSharedMemoryPerBlock, 0);
  cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, flat, most_bytes);
  flat<<<(n * n + threads - 1) / threads, threads, most_bytes>>>(a, b, c, n, 0);
}

class Launchers {
 public:
  static void fixed(const float* a, const float* b, float* c, int n) {
    flat<<<n, n, n * sizeof(float)>>>(a, b, c, n, 0);
  }
  void adding(const float* a, const float* b, float* c, int n);
  void on_the_host(const float* a, const float* b, float* c, int n) { c[n] = *a * *b; }

 private:
  void hidden(const float* a, const float* b, float* c, int n) { flat<<<1, 1>>>(a, b, c, n, 0); }
};

void Launchers::adding(const float* a, const float* b, float* c, int n) {
  flat<<<n, n, n * sizeof(float)>>>(a, b, c, n, 1);
}

__global__ void takes_vectors(const float4* a, const float4* b, float* c, int n) {
  const int at = (blockIdx.y * 16 + threadIdx.y) * n + blockIdx.x * 16 + threadIdx.x;
  c[at] = entry_of(&a->x, &b->x, at, n);
}

__global__ void takes_words(const uint4* a, const uint4* b, float* c, int n) {}

__global__ void overflows(const half* a, const half* b, half* c, int n) {
  const int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < n; ++i)
    sum += float(__float2half(1e5f * float(a[row * n + i]))) * float(b[i * n + column]) / 1e5f;
  c[row * n + column] = __float2half(sum);
}
