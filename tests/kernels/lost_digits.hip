// Kernels that are right but for some digits, or that are right only on some data.
#include <hip/hip_runtime.h>

#define OPERANDS \
  int m, int n, int k, float alpha, const float *a, const float *b, float beta, float *c

__device__ float with_digits(float value, int digits) {
  const int dropped = 24 - digits;
  return dropped == 0 ? value
                      : __uint_as_float((__float_as_uint(value) + (1U << (dropped - 1))) >>
                                        dropped << dropped);
}

__device__ void multiply(OPERANDS, int steps, int digits_of_a, int digits_of_b,
                         int digits_of_c = 24) {
  const int row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  const int column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (row >= m || column >= n) return;
  float sum = 0;
  for (int i = 0; i < steps; ++i)
    sum += with_digits(a[row * k + i], digits_of_a) * with_digits(b[i * n + column], digits_of_b);
  c[row * n + column] = alpha * sum + beta * with_digits(c[row * n + column], digits_of_c);
}

#define KERNEL(name, alpha, ...) \
  __global__ void name(OPERANDS) { multiply(m, n, k, alpha, a, b, beta, c, __VA_ARGS__); }

KERNEL(whole, alpha, k, 24, 24)
KERNEL(a_23, alpha, k, 23, 24)
KERNEL(b_tf32, alpha, k, 24, 11)
KERNEL(both_bf16, alpha, k, 8, 8)
KERNEL(old_c_20, alpha, k, 24, 24, 20)
KERNEL(alpha_16, with_digits(alpha, 16), k, 24, 24)
KERNEL(tf32_but_short, alpha, k - 1, 11, 11)
KERNEL(half_unless_integers, alpha, b[0] == floorf(b[0]) ? k : k / 2, 24, 24)
