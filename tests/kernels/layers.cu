// Linear layers as people write them. Those whose names start with `wrong_` have one mistake each.
#include <cuda_fp16.h>

#define OWN_ENTRY                                           \
  const int row = blockIdx.y * blockDim.y + threadIdx.y;    \
  const int column = blockIdx.x * blockDim.x + threadIdx.x; \
  if (row >= M || column >= N) return

template <class T>
__device__ float sum_of(const T* a_row, const T* b_column, int n, int first, int end) {
  float sum = 0;
  for (int i = first; i < end; ++i) sum += float(a_row[i]) * float(b_column[i * n]);
  return sum;
}

#define LAYER(name, result)                                                                       \
  __global__ void name(const float* x, const float* W, const float* bias, float* y, int M, int N, \
                       int K) {                                                                   \
    OWN_ENTRY;                                                                                    \
    const float first = sum_of(x + row * K, W + column, N, 0, K / 2);                             \
    const float second = sum_of(x + row * K, W + column, N, K / 2, K);                            \
    [[maybe_unused]] const float z = first + second + bias[column];                               \
    y[row * N + column] = result;                                                                 \
  }

__device__ float fast_tanh(float x) { return 1 - __fdividef(2, __expf(2 * x) + 1); }

LAYER(linear, z)
LAYER(relu, fmaxf(z, 0))
LAYER(gelu, z* normcdff(z))
LAYER(gelu_tanh, 0.5f * z * (1 + fast_tanh(0.7978845608f * (z + 0.044715f * z * z * z))))
LAYER(silu, __fdividef(z, 1 + __expf(-z)))
LAYER(clamped, fminf(fmaxf(2 * z, -1), 1))
LAYER(wrong_twice, z + bias[column])
LAYER(wrong_at_edge, column < N / 16 * 16 ? z : first + second)
LAYER(wrong_on_parts, fmaxf(first + bias[column], 0) + fmaxf(second, 0))
LAYER(wrong_order, fmaxf(first + second, 0) + bias[column])
LAYER(wrong_in_one_entry, z* normcdff(z) + (row == 21 && column == 13 ? 1e-3f : 0))
LAYER(wrong_coarse_gelu, z / (1 + __expf(-1.702f * z)))

__global__ void along_rows(const float* A, const float* B, float* C, const float* bias, int M,
                           int N, int K) {
  OWN_ENTRY;
  C[row * N + column] = fmaxf(sum_of(A + row * K, B + column, N, 0, K) + bias[row], 0);
}

__global__ void half_bias(const half* A, const half* B, const half* bias, float* C, int M, int N,
                          int K) {
  OWN_ENTRY;
  C[row * N + column] = sum_of(A + row * K, B + column, N, 0, K) + float(bias[column]);
}

__global__ void float_bias(const float* bias, const half* A, const half* B, half* C, int M, int N,
                           int K) {
  OWN_ENTRY;
  C[row * N + column] = sum_of(A + row * K, B + column, N, 0, K) + bias[column];
}

// It rounds to FP16 at every step after the product, as unfused code does.
__global__ void half_silu(const half* A, const half* B, const half* bias, half* C, int M, int N,
                          int K) {
  OWN_ENTRY;
  const half z = half(sum_of(A + row * K, B + column, N, 0, K)) + bias[column];
  C[row * N + column] = z / (half(1.0f) + hexp(-z));
}
