// Kernels whose faults need two things at once, or a large operand, or one launch among many.
#include <cuda_bf16.h>

struct Arguments {
  int m, n, k;
  float alpha, beta;
  int lda, ldb, ldc;
};

enum Fault {
  kNone,
  kPitchOfBForC,
  kAlphaLostAtBetaOne,
  kAlignedPathIgnoresPitch,
  kShortIndex,
  kTinyBetaIsZero
};

__global__ void with_fault(Fault fault, Arguments g, const float* a, const float* b, float* c) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x,
            column = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= g.m || column >= g.n) return;
  if (fault == kPitchOfBForC) g.ldc = g.ldb;
  if (fault == kAlphaLostAtBetaOne && g.beta == 1) g.alpha = 1;
  if (fault == kAlignedPathIgnoresPitch && g.lda % 32 == 0 && g.k % 32 == 0) g.lda = g.k;
  if (fault == kTinyBetaIsZero && fabsf(g.beta) < 1e-12f) g.beta = 0;
  float sum = 0;
  for (int i = 0; i < g.k; ++i) {
    const int at = i * g.ldb + column;
    sum += a[row * g.lda + i] * b[fault == kShortIndex ? at % 65536 : at];
  }
  float& entry = c[row * g.ldc + column];
  entry = g.alpha * sum + (g.beta == 0 ? 0 : g.beta * entry);
}

#define LAUNCHER(name, fault, columns)                                                          \
  void name(int m, int n, int k, float alpha, const float* a, int lda, const float* b, int ldb, \
            float beta, float* c, int ldc) {                                                    \
    with_fault<<<dim3((m + 7) / 8, (n + columns - 1) / columns), dim3(8, columns)>>>(           \
        fault, Arguments{m, n, k, alpha, beta, lda, ldb, ldc}, a, b, c);                        \
  }
LAUNCHER(run_right, kNone, 4)
LAUNCHER(run_pitch_of_b_for_c, kPitchOfBForC, 4)
LAUNCHER(run_alpha_lost_at_beta_one, kAlphaLostAtBetaOne, 4)
LAUNCHER(run_aligned_path_ignores_pitch, kAlignedPathIgnoresPitch, 4)
LAUNCHER(run_short_index, kShortIndex, 4)
LAUNCHER(run_tiny_beta_is_zero, kTinyBetaIsZero, 4)
LAUNCHER(run_block_for_each_column, kNone, 1)

template <class T>
__global__ void with_slip(const T* a, const T* b, T* c, int n, bool slips, bool cuts) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y,
            column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += float(a[row * n + i]) * float(b[i * n + column]);
  // This is a third of the size of a usual entry.
  if (slips && row == n / 2 + 3 && column == 7) sum += sqrtf(n) / 9;
  c[row * n + column] = T(cuts ? __uint_as_float(__float_as_uint(sum) & 0xFFFF0000) : sum);
}

template <class T>
void slips_once(const T* a, const T* b, T* c, int n) {
  static int calls = 0;
  with_slip<<<dim3((n + 15) / 16, (n + 15) / 16), dim3(16, 16)>>>(a, b, c, n, ++calls == 12, false);
}

void cuts_results(const __nv_bfloat16* a, const __nv_bfloat16* b, __nv_bfloat16* c, int n) {
  with_slip<<<dim3((n + 15) / 16, (n + 15) / 16), dim3(16, 16)>>>(a, b, c, n, false, true);
}
