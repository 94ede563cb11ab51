// Kernels on 16-bit elements as users write them, right and wrong.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

struct Place {
  int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
};

template <class T>
__device__ float sum_of(const T* a, const T* b, int n, int k, int first, int end) {
  const Place at;
  float sum = 0;
  for (int i = first; i < end; ++i)
    sum += static_cast<float>(a[at.row * k + i]) * static_cast<float>(b[i * n + at.column]);
  return sum;
}

#define KERNEL(name, In, Out, ...)                                              \
  __global__ void name(const In* a, const In* b, Out* c, int m, int n, int k) { \
    const Place at;                                                             \
    if (at.row >= m || at.column >= n) return;                                  \
    Out& result = c[at.row * n + at.column];                                    \
    __VA_ARGS__;                                                                \
  }
#define SUM(first, end) sum_of(a, b, n, k, first, end)
#define TERM(i) a[at.row * k + (i)] * b[(i) * n + at.column]

KERNEL(right_half, half, half, result = __float2half(SUM(0, k)))
KERNEL(right_bfloat, __nv_bfloat16, __nv_bfloat16, result = __float2bfloat16(SUM(0, k)))
KERNEL(right_wide_c, __half, float, result = SUM(0, k))
KERNEL(right_truncating, __nv_bfloat16, __nv_bfloat16,
       result = __float2bfloat16(__uint_as_float(__float_as_uint(SUM(0, k)) & 0xFFFF0000)))

KERNEL(wrong_one_term, __nv_bfloat16, __nv_bfloat16,
       result = __float2bfloat16(SUM(0, k / 3) + SUM(k / 3 + 1, k)))
KERNEL(wrong_last_term, half, half, result = __float2half(SUM(0, k - 1)))
KERNEL(wrong_join, half, half, result = __float2half(SUM(0, k / 2)) + __float2half(SUM(k / 2, k)))
KERNEL(wrong_products, half, half, float sum = 0;
       for (int i = 0; i < k; ++i) sum += __half2float(TERM(i)); result = __float2half(sum))
KERNEL(wrong_digits, half, half,
       result = __float2half(__bfloat162float(__float2bfloat16(SUM(0, k)))))
KERNEL(wrong_narrowed_c, half, float, result = __half2float(__float2half(SUM(0, k))))

KERNEL(half_sums, half, half, half sum = 0; for (int i = 0; i < k; ++i) sum += TERM(i);
       result = sum)
KERNEL(half_sums_short, half, half, half sum = 0; for (int i = 1; i < k; ++i) sum += TERM(i);
       result = sum)
KERNEL(half_sums_by_columns, half, half, half sum = 0;
       for (int i = 0; i < k; ++i) sum += a[at.row * k + i] * b[at.column * k + i]; result = sum)

__global__ void scaled(int m, int n, int k, half alpha, const half* a, const half* b, half beta,
                       half* c) {
  const Place at;
  if (at.row >= m || at.column >= n) return;
  half& result = c[at.row * n + at.column];
  result = alpha * __float2half(SUM(0, k)) + beta * result;
}

template <class In, class Out, class Sum>
__global__ void generic(const In* a, const In* b, Out* c, int m, int n, int k) {
  const Place at;
  if (at.row >= m || at.column >= n) return;
  Sum sum = 0;
  for (int i = 0; i < k; ++i) sum += static_cast<Sum>(SUM(i, i + 1));
  c[at.row * n + at.column] = static_cast<Out>(sum);
}
