// Right kernels that use more of CUDA than threads and barriers.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <cuda/barrier>

namespace cg = cooperative_groups;
using namespace nvcuda;

__device__ float4 operator+(float4 a, float4 b) { return make_float4(a.x + b.x, 0, 0, 0); }

__device__ float dot(const float* a, const float* b, int row, int column, int n, int k, int first,
                     int step) {
  float sum = 0;
  for (int i = first; i < k; i += step) sum += a[row * k + i] * b[i * n + column];
  return sum;
}

// Each tile of 16 threads makes one row of the block's entries, one entry at a time.
__global__ void with_groups(const float* a, const float* b, float* c, int m, int n, int k) {
  const cg::thread_block block = cg::this_thread_block();
  const cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
  const int row = block.group_index().y * 16 + tile.meta_group_rank();
  for (int column = blockIdx.x * 16; row < m && column < min(n, blockIdx.x * 16 + 16); ++column) {
    const float sum =
        cg::reduce(tile, dot(a, b, row, column, n, k, tile.thread_rank(), 16), cg::plus<float>());
    if (tile.thread_rank() == 0) c[row * n + column] = sum;
  }
  block.sync();
}

// It counts on 32 lanes.
// gemmlab: block=32
__global__ void with_32_lanes(const float* a, const float* b, float* c, int m, int n, int k) {
  const int row = __shfl_sync(0xffffffff, blockIdx.y * 32 + threadIdx.y, 0);
  const int column = blockIdx.x * 32 + threadIdx.x;
  if (row < m && column < n) c[row * n + column] = dot(a, b, row, column, n, k, 0, 1);
}

__global__ void with_other_types(const float* a, const float* b, float* c, int m, int n, int k) {
#if __CUDA_ARCH__ >= 800
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= n) return;
  const float one =
      __half2float(__float2half(1.0001F)) * __bfloat162float(__float2bfloat16(1.001F));
  c[row * n + column] =
      (make_float4(one * dot(a, b, row, column, n, k, 0, 1), 0, 0, 0) + float4{} * 2).x;
#endif
}

__global__ void with_wmma(const float* a, const float* b, float* c, int n) {
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> zeros;
  wmma::fill_fragment(zeros, 0);
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < n && column < n) c[row * n + column] = zeros.x[0] + dot(a, b, row, column, n, n, 0, 1);
}
