// A product whose tiles pass through two stages: cp.async fills one while the block reads the
// other. The sides must be multiples of 16.
constexpr int kTile = 16;

__device__ void start_copy(float* shared, const float* global) {
  const unsigned address = __cvta_generic_to_shared(shared);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(address), "l"(global));
}

__global__ void two_stages(int n, int k, const float* A, const float* B, float* C) {
  __shared__ float a[2][kTile][kTile], b[2][kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;
  const auto fill = [&](int stage, int first) {
    if (first < k) start_copy(&a[stage][y][x], &A[row * k + first + x]);
    if (first < k) start_copy(&b[stage][y][x], &B[(first + y) * n + column]);
    asm volatile("cp.async.commit_group;");
  };
  float sum = 0;
  fill(0, 0);
  for (int first = 0, stage = 0; first < k; first += kTile, stage ^= 1) {
    fill(stage ^ 1, first + kTile);
    asm volatile("cp.async.wait_group 1;");
    __syncthreads();
    for (int i = 0; i < kTile; ++i) sum += a[stage][y][i] * b[stage][i][x];
    __syncthreads();
  }
  C[row * n + column] = sum;
}

void gemm(int m, int n, int k, const float* A, const float* B, float* C) {
  two_stages<<<dim3(n / kTile, m / kTile), dim3(kTile, kTile)>>>(n, k, A, B, C);
}
