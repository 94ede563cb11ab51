// Plain kernels with one mistake each. `right` shows what they are meant to be.
#include <hip/hip_runtime.h>

#define OPERANDS double *a, double *b, double *c, int m, int n, int k

__device__ int row() { return static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y); }
__device__ int column() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }
__device__ bool is_entry(int i, int j) { return row() == i && column() == j; }

template <class Sum = double>
__device__ double dot(const double* a, const double* b, int n, int k, int steps) {
  Sum sum = 0;
  for (int i = 0; i < steps; ++i) sum += static_cast<Sum>(a[row() * k + i] * b[i * n + column()]);
  return sum;
}

__device__ void multiply(const double* a, const double* b, double* c, int rows, int columns, int n,
                         int k) {
  if (row() < rows && column() < columns) c[row() * n + column()] = dot(a, b, n, k, k);
}

__global__ void right(OPERANDS) { multiply(a, b, c, m, n, n, k); }
__global__ void writes_nothing(OPERANDS) { multiply(a, b, c, 0 * m, n, n, k); }
__global__ void skips_last_row(OPERANDS) { multiply(a, b, c, m - 1, n, n, k); }
__global__ void skips_last_column(OPERANDS) { multiply(a, b, c, m, n - 1, n, k); }

__global__ void skips_last_tile(OPERANDS) {
  if (blockIdx.x + 1 < gridDim.x || blockIdx.y + 1 < gridDim.y) multiply(a, b, c, m, n, n, k);
}

__global__ void skips_last_step(OPERANDS) {
  if (row() < m && column() < n) c[row() * n + column()] = dot(a, b, n, k, k - 1);
}

__global__ void transposes(OPERANDS) {
  if (row() < m && column() < n) c[column() * m + row()] = dot(a, b, n, k, k);
}

__global__ void one_entry_off(OPERANDS) {
  multiply(a, b, c, m, n, n, k);
  if (is_entry(37, 21)) c[37 * n + 21] *= 1 + 1e-15;
}

__global__ void one_nan(OPERANDS) {
  multiply(a, b, c, m, n, n, k);
  if (is_entry(5, 40)) c[5 * n + 40] = nan("");
}

__global__ void one_infinity(OPERANDS) {
  multiply(a, b, c, m, n, n, k);
  if (is_entry(6, 41)) c[6 * n + 41] = INFINITY;
}

__global__ void sums_in_float(OPERANDS) {
  if (row() < m && column() < n) c[row() * n + column()] = dot<float>(a, b, n, k, k);
}

__global__ void only_square(OPERANDS) {
  if (row() < m && column() < n) c[row() * n + column()] = dot(a, b, n, n, k);
}

__global__ void only_positive(OPERANDS) {
  if (row() < m && column() < n) c[row() * n + column()] = fabs(dot(a, b, n, k, k));
}

__global__ void only_tile_multiples(OPERANDS) {
  if (row() < m && column() < n) c[row() * n + column()] = dot(a, b, n, k, k / 16 * 16);
}

__global__ void only_integers(OPERANDS) {
  if (row() < m && column() < n) c[row() * n + column()] = rint(dot(a, b, n, k, k));
}

__global__ void misses_a_barrier(OPERANDS) {
  __shared__ double b_tile[16][16];
  double sum = 0;
  for (int k0 = 0; k0 < k; k0 += 16) {
    // The last rows are late, so that the race is lost on a GPU too.
    for (const long long start = clock64(); threadIdx.y == 15 && clock64() - start < 5000;) {
    }
    const int step = k0 + static_cast<int>(threadIdx.y);
    b_tile[threadIdx.y][threadIdx.x] = step < k && column() < n ? b[step * n + column()] : 0;
    for (int i = 0; i < min(16, k - k0) && row() < m; ++i)
      sum += a[row() * k + k0 + i] * b_tile[i][threadIdx.x];
    __syncthreads();
  }
  if (row() < m && column() < n) c[row() * n + column()] = sum;
}

__global__ void writes_before_c(OPERANDS) {
  multiply(a, b, c, m, n, n, k);
  if (is_entry(0, 0)) c[-3] = 0;
}

__global__ void writes_after_c(OPERANDS) {
  multiply(a, b, c, m, n, n, k);
  if (is_entry(0, 0)) c[m * n + 2] += 1;
}

__global__ void reads_past_a(OPERANDS) {
  multiply(a, b, c, m, n, n, k);
  if (is_entry(m - 1, 0)) c[(m - 1) * n] += 0 * a[m * k];
}

__global__ void reads_past_b(OPERANDS) {
  multiply(a, b, c, m, n, n, k);
  if (is_entry(0, 9)) c[9] += 0 * b[k * n + 9];
}

__global__ void alters_a(OPERANDS) {
  multiply(a, b, c, m, n, n, k);
  if (is_entry(0, 0)) a[2 * k + 7] = 0.5;
}

__global__ void alters_b(OPERANDS) {
  multiply(a, b, c, m, n, n, k);
  if (is_entry(0, 0)) b[3 * n + 1] = 0.5;
}
