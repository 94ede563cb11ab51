// Batched products as people write them. Those whose names start with `wrong_` have one mistake
// each.
template <int Mistake>
__global__ void strided(int m, int n, int k, const float* A, long long strideA, const float* B,
                        long long strideB, float* C, long long strideC, int count) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y,
            column = blockIdx.z * blockDim.x + threadIdx.x;
  const long long own = Mistake == 1 ? blockIdx.x % 65536 : blockIdx.x;
  if (row >= m || column >= n || (Mistake == 2 && own == count - 1 && own > 0)) return;
  A += own * (Mistake == 3 ? m * k : strideA);
  B += Mistake == 4 ? 0 : own * strideB;
  C += own * strideC;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += A[row * k + i] * B[i * n + column];
  C[row * n + column] = sum;
  if (Mistake == 5 && own + 1 < count && strideC > m * n) C[m * n] = 0;
}

#define LAUNCHER(name, mistake)                                                     \
  void name(int m, int n, int k, const float* A, long long strideA, const float* B, \
            long long strideB, float* C, long long strideC, int num_batches) {      \
    strided<mistake><<<dim3(num_batches, (m + 3) / 4, (n + 3) / 4), dim3(4, 4)>>>(  \
        m, n, k, A, strideA, B, strideB, C, strideC, num_batches);                  \
  }
LAUNCHER(right_strided, 0)
LAUNCHER(wrong_past_16_bits, 1)
LAUNCHER(wrong_last_matrix, 2)
LAUNCHER(wrong_dense_a, 3)
LAUNCHER(wrong_first_b, 4)
LAUNCHER(wrong_in_gap, 5)

__device__ void one_entry(const float* a, const float* b, float* c, int m, int n, int k) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y,
            column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= n) return;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
  c[row * n + column] = sum;
}

__global__ void right_pointers(const float* const* Aarray, const float* const* Barray,
                               float** Carray, int M, int N, int K) {
  one_entry(Aarray[blockIdx.z], Barray[blockIdx.z], Carray[blockIdx.z], M, N, K);
}

// The weights have no stride, so the whole batch shares them.
__global__ void right_shared(const float* x, const float* w, float* y, int M, int N, int K,
                             long stride_x, long stride_y) {
  one_entry(x + blockIdx.z * stride_x, w, y + blockIdx.z * stride_y, M, N, K);
}

template <class T>
__global__ void dense(const T* a, const T* b, T* c, int m, int n, int k) {
  one_entry(a + blockIdx.z * m * k, b + blockIdx.z * k * n, c + blockIdx.z * m * n, m, n, k);
}

void right_on_grid_z(const float* a, const float* b, float* c, int batch, int m, int n, int k) {
  dense<<<dim3((n + 7) / 8, (m + 7) / 8, batch), dim3(8, 8)>>>(a, b, c, m, n, k);
}
