// Kernels whose results are mostly right on the cpu backend, and that a GPU may get wrong. A test
// finds each fault's lines by their comments.
#include <gemmlab/instructions/async_copy.hpp>

#include "one_entry.hpp"

__global__ void no_barrier(const float* a, const float* b, float* c, int n) {
  __shared__ float tile[kSide][kSide];
  const Entry at;
  tile[at.y][at.x] = a[at.row * n + at.column];  // no_barrier
  use(tile[(at.y + 8) % kSide][at.x]);           // no_barrier
  at.store(a, b, c, n);
}

__global__ void no_second_barrier(const float* a, const float* b, float* c, int n) {
  __shared__ float tile[kSide][kSide];
  const Entry at;
  for (int step = 0; step < 2; ++step) {
    tile[at.y][at.x] = a[at.row * n + step];  // no_second_barrier
    __syncthreads();
    use(tile[(at.y + 8) % kSide][at.x]);  // no_second_barrier
  }
  at.store(a, b, c, n);
}

__global__ void no_syncwarp(const float* a, const float* b, float* c, int n) {
  __shared__ float of_row[kSide];
  const Entry at;
  if (at.x == 0) of_row[at.y] = a[at.row];  // no_syncwarp
  use(of_row[at.y]);                        // no_syncwarp
  at.store(a, b, c, n);
}

__global__ void lanes_add(const float* a, const float* b, float* c, int n) {
  __shared__ float of_row[kSide];
  const Entry at;
  if (at.x == 0) of_row[at.y] = 0;
  __syncthreads();
  of_row[at.y] += a[at.column];  // lanes_add
  at.store(a, b, c, n);
}

__device__ float total;
__device__ unsigned arrivals;

__global__ void blocks_add(const float* a, const float* b, float* c, int n) {
  const Entry at;
  if (at.x == 0 && at.y == 0) total += a[at.column] + 2;  // blocks_add
  at.store(a, b, c, n);
}

__global__ void no_fence(const float* a, const float* b, float* c, int n) {
  const Entry at;
  at.store(a, b, c, n);
  __syncthreads();
  if (at.x != 0 || at.y != 0) return;
  if (at.row == 0 && at.column == 0) total = a[0];  // no_fence
  const unsigned last = gridDim.x * gridDim.y - 1;
  if (atomicInc(&arrivals, last) == last) use(total);  // no_fence
}

__global__ void no_wait(const float* a, const float* b, float* c, int n) {
  __shared__ float tile[kSide][kSide];
  const Entry at;
  gemmlab::nvidia::copy_async<4>(&tile[at.y][at.x], &a[at.column], 4);  // no_wait
  gemmlab::nvidia::commit_copies();
  __syncthreads();
  use(tile[at.y][at.x]);  // no_wait
  at.store(a, b, c, n);
}

__global__ void unused_prefetch(const float* a, const float* b, float* c, int n) {
  const Entry at;
  [[maybe_unused]] const float next = b[(at.row + 1) * n + at.column];  // unused_prefetch
  at.store(a, b, c, n);
}

__global__ void wrapped_index(const float* a, const float* b, float* c, int n) {
  const Entry at;
  [[maybe_unused]] const float before = a[(std::size_t{at.column} - 1) >> 20];  // wrapped_index
  at.store(a, b, c, n);
}

__global__ void past_shared(const float* a, const float* b, float* c, int n) {
  __shared__ float first[kSide][kSide], second[kSide][kSide];
  const Entry at;
  first[at.y][at.x] = second[at.y][at.x] = 0;
  __syncthreads();
  use(first[at.y + 1][at.x] + second[at.y][at.x]);  // past_shared
  at.store(a, b, c, n);
}

__global__ void before_dynamic(const float* a, const float* b, float* c, int n) {
  extern __shared__ float staged[];
  const Entry at;
  staged[at.y * kSide + at.x] = 0;
  __syncthreads();
  use(staged[static_cast<int>(at.x) - 1]);  // before_dynamic
  at.store(a, b, c, n);
}

__global__ void odd_vector(const float* a, const float* b, float* c, int n) {
  const Entry at;
  const float4 four = *reinterpret_cast<const float4*>(a + 2);  // odd_vector
  use(four.x + four.w);
  at.store(a, b, c, n);
}

__global__ void unwritten(const float* a, const float* b, float* c, int n) {
  __shared__ float tile[kSide][kSide + 1];
  const Entry at;
  tile[at.y][at.x] = 0;
  __syncthreads();
  use(tile[at.y][at.x + 1]);  // unwritten
  at.store(a, b, c, n);
}

__global__ void two_barriers(const float* a, const float* b, float* c, int n) {
  const Entry at;
  if (at.x < 8) {
    use(a[0]);
    __syncthreads();  // two_barriers
  } else {
    __syncthreads();  // two_barriers
  }
  at.store(a, b, c, n);
}

__global__ void extra_barrier(const float* a, const float* b, float* c, int n) {
  const Entry at;
  if (at.y < 8) __syncthreads();  // extra_barrier
  __syncthreads();                // extra_barrier
  at.store(a, b, c, n);
}

__global__ void skipped_barrier(const float* a, const float* b, float* c, int n) {
  const Entry at;
  const float sum = at.product(a, b, n);
  if (at.y < 8) __syncthreads();    // skipped_barrier
  c[at.row * n + at.column] = sum;  // skipped_barrier
}

__global__ void half_mask(const float* a, const float* b, float* c, int n) {
  const Entry at;
  use(__shfl_sync(0xFFFF, a[at.column], 0, kSide));  // half_mask
  at.store(a, b, c, n);
}

// It never ends on a GPU.
__global__ void absent_lanes(const float* a, const float* b, float* c, int n) {
  const Entry at;
  if (at.x < 8) use(__shfl_sync(0xFFFFFFFF, a[at.column], 0));  // absent_lanes
  __syncthreads();
  at.store(a, b, c, n);
}

template <int Threads>
__global__ void __launch_bounds__(Threads / 2, 1)  // over_bounds
    bounded(const float* a, const float* b, float* c, int n) {
  Entry().store(a, b, c, n);
}

void over_bounds(const float* a, const float* b, float* c, int n) {
  hipLaunchKernelGGL(bounded<kSide * kSide>, dim3(n / kSide, n / kSide), dim3(kSide, kSide), 0,
                     nullptr, a, b, c, n);
}

__global__ void fill_rows(const float* a, const float* b, float* c, float* rows, int n) {
  const Entry at;
  if (at.column == 0) rows[at.row] = 0;  // past_workspace
  at.store(a, b, c, n);
}

void past_workspace(const float* a, const float* b, float* c, int n) {
  float* rows = nullptr;
  if (hipMalloc(&rows, (n - 1) * sizeof(float)) != hipSuccess) return;
  hipLaunchKernelGGL(fill_rows, dim3(n / kSide, n / kSide), dim3(kSide, kSide), 0, nullptr, a, b, c,
                     rows, n);
  static_cast<void>(hipFree(rows));
}
