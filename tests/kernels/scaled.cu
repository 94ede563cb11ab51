// 8-bit kernels as people write them. B is column-major in all of them.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstdint>

#define OWN_ENTRY                                           \
  const int row = blockIdx.y * blockDim.y + threadIdx.y;    \
  const int column = blockIdx.x * blockDim.x + threadIdx.x; \
  if (row >= M || column >= N) return

__global__ void by_blocks(const __nv_fp8_e4m3* A, const __nv_fp8_e4m3* B, const float* As,
                          const float* Bs, __nv_bfloat16* C, int M, int N, int K) {
  OWN_ENTRY;
  const int blocks = (K + 127) / 128;
  float sum = 0;
  for (int i = 0; i < K; ++i)
    sum += float(A[row * K + i]) * As[i / 128 * M + row] * float(B[column * K + i]) *
           Bs[column / 128 * blocks + i / 128];
  C[row * N + column] = __float2bfloat16(sum);
}

__global__ void by_rows(half* out, const int8_t* x, const int8_t* w, const float* x_scale,
                        const float* w_scale, const half* bias, int M, int N, int K) {
  OWN_ENTRY;
  int sum = 0;
  for (int i = 0; i < K; ++i) sum += x[row * K + i] * w[column * K + i];
  out[row * N + column] =
      __float2half(sum * x_scale[row] * w_scale[column] + __half2float(bias[column]));
}

__global__ void by_value(const uint8_t* A, const uint8_t* B, float* C, float scale_a, float scale_b,
                         int M, int N, int K) {
  OWN_ENTRY;
  const auto value = [](uint8_t byte) {
    return __half2float(__nv_cvt_fp8_to_halfraw(byte, __NV_E5M2));
  };
  float sum = 0;
  for (int i = 0; i < K; ++i) sum += value(A[row * K + i]) * value(B[column * K + i]);
  C[row * N + column] = scale_a * scale_b * sum;
}

__global__ void whole(const int8_t* A, const int8_t* B, int32_t* C, int M, int N, int K) {
  OWN_ENTRY;
  int sum = 0;
  for (int i = 0; i < K; ++i) sum += A[row * K + i] * B[column * K + i];
  C[row * N + column] = sum;
}

// It leaves its whole sum to the tensor cores. One block makes a C of 64 x 8.
__global__ void unpromoted_kernel(const __nv_fp8_e4m3* A, const __nv_fp8_e4m3* B, float* C, int K) {
  __shared__ __align__(128) __nv_fp8_e4m3 lines[9][2][8][16];
  const auto described = [&](int group) {
    return std::uint64_t{256 / 16} << 32 | 128 / 16 << 16 |
           __cvta_generic_to_shared(lines[group]) / 16;
  };
  float d[4] = {};
  for (int first = 0; first < K; first += 32) {
    for (int at = threadIdx.x; at < 72 * 32; at += 128) {
      const int line = at / 32, step = at % 32;
      lines[line / 8][step / 16][line % 8][step % 16] =
          (line < 64 ? A + line * K : B + (line - 64) * K)[first + step];
    }
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    asm volatile(
        "wgmma.fence.sync.aligned;"
        "wgmma.mma_async.sync.aligned.m64n8k32.f32.e4m3.e4m3 {%0,%1,%2,%3}, %4, %5, 1, 1, 1;"
        "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "l"(described(0)), "l"(described(8))
        : "memory");
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    C[(threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4 + i / 2 * 8) * 8 + threadIdx.x % 4 * 2 +
      i % 2] = d[i];
}
