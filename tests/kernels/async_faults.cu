// Right kernels with asynchronous copies, and each with one mistake. A comment with a launcher's
// name marks the next line as one that its findings must name. All are for 64 x 8 x 64.
#include <cooperative_groups.h>
#include <cuda.h>
#include <cuda_bf16.h>

#include <cuda/barrier>
#include <cuda/pipeline>

using bf16 = __nv_bfloat16;
enum Mistake {
  kNone,
  kNoWait,
  kNoBarrier,
  kEarlyRefill,
  kEarlyRelease,
  kEarlySums,
  kNoFence,
  kEarlyReuse,
  kFewBytes,
  kManyBytes,
  kManyArrivals,
  kWrongPhase,
  kNoInitBarrier
};

__device__ unsigned in_shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// Each step of 16 goes through one of two stages, by cp.async.
template <Mistake M>
__global__ void staged(int k, const bf16* a, const bf16* b, float* c) {
  __shared__ __align__(16) bf16 rows[2][72][24];  // the last 8 are B's columns
  const int t = threadIdx.x, lane = t % 32;
  const auto fill = [&](int step) {
    for (int i = t; i < 144 && step < k; i += 128) {
      const bf16* from = (i < 128 ? a + i / 2 * k : b + (i - 128) / 2 * k) + step + i % 2 * 8;
      // For no_wait no_barrier early_refill:
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                       in_shared(&rows[step / 16 % 2][i / 2][i % 2 * 8])),
                   "l"(from));
    }
    asm volatile("cp.async.commit_group;");
  };
  float d[4] = {};
  fill(0);
  for (int step = 0; step < k; step += 16) {
    fill(step + 16);
    if (M == kNoBarrier) __syncthreads();
    asm volatile("cp.async.wait_group %0;" ::"n"(M == kNoWait ? 2 : 1));
    if (M != kNoBarrier) __syncthreads();
    unsigned x[4], y[2];
    const auto& stage = rows[step / 16 % 2];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                 : "r"(in_shared(&stage[t / 32 * 16 + lane % 16][lane / 16 * 8])));
    // For no_wait no_barrier early_refill:
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
                 : "=r"(y[0]), "=r"(y[1])
                 : "r"(in_shared(&stage[64 + lane % 8][lane / 8 * 8])));
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, "
        "{%8,%9}, {%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
    if (M != kEarlyRefill) __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    c[(t / 32 * 16 + lane / 4 + i / 2 * 8) * 8 + lane % 4 * 2 + i % 2] = d[i];
}

// One warp fills a stage by TMA, a warpgroup multiplies it by wgmma, and C leaves by a bulk copy.
template <Mistake M>
__global__ void specialised(int k, const __grid_constant__ CUtensorMap a,
                            const __grid_constant__ CUtensorMap b, float* c) {
  __shared__ alignas(1024) bf16 rows[72][16];
  __shared__ alignas(128) float results[64][8];
  __shared__ cuda::barrier<cuda::thread_scope_block> full, empty;
  namespace engine = cuda::device::experimental;
  const int t = threadIdx.x, lane = t % 32;
  if (t == 0) {
    // For no_init_barrier:
    init(&full, 1);
    init(&empty, M == kManyArrivals ? 2 : 1);
  }
  if (M != kNoInitBarrier) __syncthreads();
  for (int step = 0; t == 128 && step < k; step += 16) {
    // For many_arrivals:
    empty.wait_parity(step / 16 % 2 == 0);
    cuda::device::barrier_arrive_tx(full, 1,
                                    sizeof rows + (M == kManyBytes  ? 16
                                                   : M == kFewBytes ? -16
                                                                    : 0));
    // For early_release wrong_phase:
    engine::cp_async_bulk_tensor_2d_global_to_shared(rows, &a, step, 0, full);
    engine::cp_async_bulk_tensor_2d_global_to_shared(rows[64], &b, step, 0, full);
  }
  if (t >= 128) return;
  const auto described = [](const void* lines) {
    return 3ULL << 62 | 16ULL << 32 | in_shared(lines) % 0x40000 / 16;
  };
  float d[4] = {};
  for (int step = 0; step < k; step += 16) {
    // For few_bytes many_bytes:
    full.wait_parity(M == kWrongPhase && step == 16 ? false : step / 16 % 2 != 0);
    asm volatile("wgmma.fence.sync.aligned;");
    // For early_release early_sums wrong_phase:
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 {%0,%1,%2,%3}, %4, %5, 1, 1, 1, 0, 0;"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "l"(described(rows)), "l"(described(rows[64])));
    asm volatile("wgmma.commit_group.sync.aligned;");
    // For early_sums:
    if (M == kEarlySums) d[0] += 0.0F * k;
    if (M == kEarlyRelease) asm volatile("bar.sync 1, 128;");
    if (M == kEarlyRelease && t == 0) static_cast<void>(empty.arrive());
    asm volatile("wgmma.wait_group.sync.aligned 0;");
    if (M != kEarlyRelease && t == 0) static_cast<void>(empty.arrive());
  }
  for (int i = 0; i < 4; ++i)
    // For no_fence:
    results[t / 32 * 16 + lane / 4 + i / 2 * 8][lane % 4 * 2 + i % 2] = d[i];
  if (M != kNoFence) engine::fence_proxy_async_shared_cta();
  asm volatile("bar.sync 1, 128;");
  if (t != 0) return;
  // For no_fence early_reuse:
  engine::cp_async_bulk_shared_to_global(c, results, sizeof results);
  engine::cp_async_bulk_commit_group();
  if (M != kEarlyReuse) engine::cp_async_bulk_wait_group_read<0>();
  // For early_reuse:
  results[0][0] = 0;
}

CUtensorMap map_of(const bf16* lines, unsigned count, int k) {
  const cuuint64_t sizes[] = {static_cast<cuuint64_t>(k), count}, pitch = k * sizeof(bf16);
  const cuuint32_t box[] = {16, count}, steps[] = {1, 1};
  CUtensorMap map;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, const_cast<bf16*>(lines), sizes,
                         &pitch, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                         CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                         CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

// Half of the block copies B's columns through a pipeline, and the other half multiplies.
__global__ void with_roles(int k, const bf16* a, const bf16* b, float* c) {
  __shared__ alignas(16) bf16 columns[2][8][16];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const int t = threadIdx.x;
  auto pipe =
      cuda::make_pipeline(cooperative_groups::this_thread_block(), &state,
                          t < 64 ? cuda::pipeline_role::consumer : cuda::pipeline_role::producer);
  float sums[8] = {};
  for (int step = 0; step < k; step += 16) {
    auto& stage = columns[step / 16 % 2];
    if (t >= 64) {
      pipe.producer_acquire();
      cuda::memcpy_async(&stage[t % 8][t / 8 % 8 * 2], b + t % 8 * k + step + t / 8 % 8 * 2,
                         cuda::aligned_size_t<4>(4), pipe);
      pipe.producer_commit();
      continue;
    }
    pipe.consumer_wait();
    for (int i = 0; i < 128; ++i)
      sums[i / 16] += float(a[t * k + step + i % 16]) * float(stage[i / 16][i % 16]);
    pipe.consumer_release();
  }
  for (int j = 0; j < 8 && t < 64; ++j) c[t * 8 + j] = sums[j];
}

__global__ void of_blackwell(float* c) {
  // For blackwell:
  asm volatile("tcgen05.fence::before_thread_sync;");
  *c = 0;
}

#define LAUNCHER(name, ...) \
  void name(int m, int n, int k, const bf16* A, const bf16* B, float* C) { __VA_ARGS__; }
#define STAGED(name, mistake) LAUNCHER(name, staged<mistake><<<1, 128>>>(k, A, B, C))
#define SPECIALISED(name, mistake) \
  LAUNCHER(name, specialised<mistake><<<1, 160>>>(k, map_of(A, m, k), map_of(B, n, k), C))
STAGED(right_stages, kNone)
STAGED(no_wait, kNoWait)
STAGED(no_barrier, kNoBarrier)
STAGED(early_refill, kEarlyRefill)
SPECIALISED(right_specialised, kNone)
SPECIALISED(early_release, kEarlyRelease)
SPECIALISED(early_sums, kEarlySums)
SPECIALISED(no_fence, kNoFence)
SPECIALISED(early_reuse, kEarlyReuse)
SPECIALISED(few_bytes, kFewBytes)
SPECIALISED(many_bytes, kManyBytes)
SPECIALISED(many_arrivals, kManyArrivals)
SPECIALISED(wrong_phase, kWrongPhase)
SPECIALISED(no_init_barrier, kNoInitBarrier)
LAUNCHER(right_roles, with_roles<<<1, 128>>>(k, A, B, C))
LAUNCHER(blackwell, of_blackwell<<<1, 1>>>(C))
