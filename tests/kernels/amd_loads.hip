// Products of 16 x 16 x k, with A and B by k, that load in each of the ways that AMD has.
#include <hip/hip_runtime.h>

using Int4 = int __attribute__((ext_vector_type(4)));
using Float2 = float __attribute__((ext_vector_type(2)));
using Float4 = float __attribute__((ext_vector_type(4)));

__device__ float load_float(Int4, int offset, int common_offset,
                            int) __asm("llvm.amdgcn.raw.buffer.load.f32");

enum Way { kBuffer, kAssembly, kToLds, kToLdsWithNoWait };

template <Way W>
__global__ void product(int k, const float* a, const float* b, float* c) {
  __shared__ float staged[2][64];
  const int lane = threadIdx.x;
  Float4 sums = 0;
  for (int step = 0; step < k; step += 4) {
    const int at = lane % 16 * k + step + lane / 16;
    Float2 own = 0;
    if constexpr (W == kBuffer) {
      const auto start = reinterpret_cast<unsigned long>(a);
      const Int4 of_a = {start, start >> 32, 64 * k, 0x20000};
      const auto of_b =
          __builtin_amdgcn_make_buffer_rsrc(const_cast<float*>(b), 0, 64 * k, 0x20000);
      // The second load is out of range, and so adds nothing.
      own = {load_float(of_a, 4 * at, 0, 0) + load_float(of_a, 64 * k, 0, 0),
             __builtin_bit_cast(
                 float, __builtin_amdgcn_raw_buffer_load_b32(of_b, 4 * (at - step), 4 * step, 0))};
    } else if constexpr (W == kAssembly) {
      const auto place = static_cast<unsigned>(reinterpret_cast<unsigned long>(&staged[0][lane]));
      asm volatile(
          "global_load_dword %0, %2, off\nglobal_load_dword %1, %[offset], %[b]\ns_waitcnt vmcnt(0)"
          : "=&v"(own.x), "=&v"(own.y)
          : "v"(a + at), [offset] "v"(4 * at), [b] "s"(b));
      asm volatile("ds_write_b32 %0 %1\nds_write_b32 %0 %2 offset:256" ::"v"(place), "v"(own.y),
                   "v"(own.x));
      asm volatile("ds_read2st64_b32 %0, %1 offset0:1\ns_waitcnt lgkmcnt(0)"
                   : "=v"(own)
                   : "v"(place));
    } else {
      __builtin_amdgcn_global_load_lds(a + at, staged[0], 4, 0, 0);
      __builtin_amdgcn_global_load_lds(b + at, staged[1], 4, 0, 0);
      __builtin_amdgcn_s_waitcnt(W == kToLds ? 0 : 1);
      __builtin_amdgcn_s_barrier();
      own = {staged[0][lane], staged[1][lane]};
      __builtin_amdgcn_s_barrier();
    }
    asm volatile("v_mfma_f32_16x16x4_f32 %0, %1, %2, %0" : "+v"(sums) : "v"(own.x), "v"(own.y));
  }
  for (int i = 0; i < 4; ++i) c[(lane / 16 * 4 + i) * 16 + lane % 16] = sums[i];
}

#define LAUNCHER(name, way)                                                  \
  void name(int m, int n, int k, const float* A, const float* B, float* C) { \
    product<way><<<1, 64>>>(k, A, B, C);                                     \
  }
LAUNCHER(by_buffer, kBuffer)
LAUNCHER(by_assembly, kAssembly)
LAUNCHER(to_lds, kToLds)
LAUNCHER(to_lds_with_no_wait, kToLdsWithNoWait)
