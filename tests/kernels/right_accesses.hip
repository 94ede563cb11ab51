// Right kernels that look like the faults of access_faults.hip.
#include <hip/hip_cooperative_groups.h>

#include <gemmlab/instructions/async_copy.hpp>

#include "one_entry.hpp"

constexpr int kMostSide = 64;
__device__ float partial_sums[2][kMostSide * kMostSide];
__device__ unsigned flags[kMostSide * kMostSide];

// Each block takes half of k.
__device__ inline float half_of_product(const float* a, const float* b, unsigned n, unsigned half) {
  const Entry at;
  float sum = 0;
  for (unsigned i = half; i < n; i += 2) sum += a[at.row * n + i] * b[i * n + at.column];
  return sum;
}

__device__ inline unsigned* flag_of_tile() { return &flags[blockIdx.y * gridDim.x + blockIdx.x]; }

template <class Kernel>
void launch_halves(Kernel kernel, const float* a, const float* b, float* c, int n) {
  hipLaunchKernelGGL(kernel, dim3(n / kSide, n / kSide, 2), dim3(kSide, kSide), 0, nullptr, a, b, c,
                     n);
}

template <int = 0>
__global__ void last_block_kernel(const float* a, const float* b, float* c, int n) {
  __shared__ bool is_last;
  const Entry at;
  const unsigned entry = at.row * n + at.column;
  partial_sums[blockIdx.z][entry] = half_of_product(a, b, n, blockIdx.z);
  __threadfence();
  __syncthreads();
  if (at.x == 0 && at.y == 0) is_last = atomicAdd(flag_of_tile(), 1) == 1;
  __syncthreads();
  if (!is_last) return;
  c[entry] = partial_sums[0][entry] + partial_sums[1][entry];
  if (at.x == 1 && at.y == 9) *flag_of_tile() = 0;
}
void last_block_adds(const float* a, const float* b, float* c, int n) {
  launch_halves(last_block_kernel<>, a, b, c, n);
}

template <int = 0>
__global__ void last_thread_kernel(const float* a, const float* b, float* c, int n) {
  const Entry at;
  const unsigned entry = at.row * n + at.column;
  partial_sums[blockIdx.z][entry] = half_of_product(a, b, n, blockIdx.z);
  __threadfence();
  if (atomicInc(&flags[entry], 1) == 1) c[entry] = partial_sums[0][entry] + partial_sums[1][entry];
}
void last_thread_adds(const float* a, const float* b, float* c, int n) {
  launch_halves(last_thread_kernel<>, a, b, c, n);
}

// As in stream-K, a block waits for the one after it.
template <int = 0>
__global__ void waiting_kernel(const float* a, const float* b, float* c, int n) {
  const unsigned half = blockIdx.x % 2;
  Entry at;
  at.column = blockIdx.x / 2 * kSide + at.x;
  const unsigned entry = at.row * n + at.column;
  volatile unsigned* flag = &flags[blockIdx.y * gridDim.x + blockIdx.x / 2];
  const bool leads = at.x == 0 && at.y == 0;
  if (half == 1) partial_sums[1][entry] = at.product(a, b, n);
  while (half == 0 && leads && *flag == 0) continue;
  __syncthreads();
  if (half == 0) c[entry] = partial_sums[1][entry];
  if (!leads) return;
  __threadfence();
  *flag = half;
}
void waits_for_next_block(const float* a, const float* b, float* c, int n) {
  hipLaunchKernelGGL(waiting_kernel<>, dim3(2 * n / kSide, n / kSide), dim3(kSide, kSide), 0,
                     nullptr, a, b, c, n);
}

__global__ void shared_atomics(const float* a, const float* b, float* c, int n) {
  __shared__ float of_column[kSide];
  const Entry at;
  if (at.y == 0) of_column[at.x] = 0;
  __syncthreads();
  atomicAdd(&of_column[at.x], a[at.row]);
  __syncthreads();
  use(of_column[at.y]);
  at.store(a, b, c, n);
}

__global__ void returns_early(const float* a, const float* b, float* c, int n) {
  __shared__ float tile[kSide][kSide];
  const Entry at;
  at.store(a, b, c, n);
  tile[at.y][at.x] = a[at.column];
  if (at.x >= 5) return;
  __syncthreads();
  use(tile[at.x][at.y]);
}

__global__ void neighbours_in_a_word(const float* a, const float* b, float* c, int n) {
  __shared__ __align__(16) unsigned char bytes[kSide][kSide];
  const Entry at;
  bytes[at.x][at.y] = at.x + at.y;
  __syncthreads();
  use(static_cast<float>(reinterpret_cast<const uint4*>(bytes)[at.x].w));
  at.store(a, b, c, n);
}

__global__ void syncs_its_row(const float* a, const float* b, float* c, int n) {
  namespace groups = cooperative_groups;
  __shared__ float of_row[kSide];
  const Entry at;
  const auto row = groups::tiled_partition<kSide>(groups::this_thread_block());
  for (unsigned step = 0; step <= at.y % 2; ++step) {
    if (at.x == step) of_row[at.y] = a[at.row * n + step];
    row.sync();
    use(of_row[at.y]);
    row.sync();
  }
  at.store(a, b, c, n);
}

__global__ void waits_for_copies(const float* a, const float* b, float* c, int n) {
  extern __shared__ float stages[][kSide][kSide];
  const Entry at;
  for (int stage = 0; stage < 2; ++stage) {
    gemmlab::nvidia::copy_async<4>(&stages[stage][at.y][at.x], &a[at.column], 4);
    gemmlab::nvidia::commit_copies();
  }
  gemmlab::nvidia::wait_for_copies<1>();
  __syncthreads();
  use(stages[0][at.x][at.y]);
  gemmlab::nvidia::wait_for_copies<0>();
  at.store(a, b, c, n);
}

// Two floats that ask for no more alignment than one, and a vector in a thread's own array.
__global__ void needs_no_alignment(const float* a, const float* b, float* c, int n) {
  struct Two {
    float first, second;
  };
  const Two two = *reinterpret_cast<const Two*>(a + 1);
  float own[3] = {two.first, two.second, 0};
  std::memcpy(own, a + 3, sizeof own);
  use(own[2]);
  Entry().store(a, b, c, n);
}

// These two get warnings.
__global__ void writes_same_value(const float* a, const float* b, float* c, int n) {
  __shared__ float of_column[kSide];
  const Entry at;
  of_column[at.x] = a[at.column];
  use(of_column[at.x]);
  at.store(a, b, c, n);
}

__global__ void waves_part(const float* a, const float* b, float* c, int n) {
  const Entry at;
  if (at.y < 8) {
    use(a[0]);
    __syncthreads();
  } else {
    __syncthreads();
  }
  at.store(a, b, c, n);
}
