// A row of A times a column of B, in gfx942 assembly.
//
// The compiler inserts no waits inside it. Loads return in order, and `s_waitcnt vmcnt(N)` waits
// until at most N are in flight: so of eight, vmcnt(6) makes the first two safe to read. None may
// be in flight at the end, when their registers go back to the compiler.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdint>

// A macro, so that the tests can run the same text. `%=` makes the labels unique.
#define GCN_DOT_PRODUCT                            \
  "s_cmp_lt_u32 %[left], 4\n"                      \
  "s_cbranch_scc1 .Lone%=\n"                       \
  ".Lfour%=:\n"                                    \
  "global_load_dword %[a0], %[a], off\n"           \
  "global_load_dword %[b0], %[b], off\n"           \
  "v_lshl_add_u64 %[b], %[b], 0, %[b_step]\n"      \
  "global_load_dword %[a1], %[a], off offset:4\n"  \
  "global_load_dword %[b1], %[b], off\n"           \
  "v_lshl_add_u64 %[b], %[b], 0, %[b_step]\n"      \
  "global_load_dword %[a2], %[a], off offset:8\n"  \
  "global_load_dword %[b2], %[b], off\n"           \
  "v_lshl_add_u64 %[b], %[b], 0, %[b_step]\n"      \
  "global_load_dword %[a3], %[a], off offset:12\n" \
  "global_load_dword %[b3], %[b], off\n"           \
  "v_lshl_add_u64 %[b], %[b], 0, %[b_step]\n"      \
  "v_lshl_add_u64 %[a], %[a], 0, 16\n"             \
  "s_waitcnt vmcnt(6)\n"                           \
  "v_mul_lo_u32 %[a0], %[a0], %[b0]\n"             \
  "s_waitcnt vmcnt(4)\n"                           \
  "v_mul_lo_u32 %[a1], %[a1], %[b1]\n"             \
  "v_add3_u32 %[sum], %[sum], %[a0], %[a1]\n"      \
  "s_waitcnt vmcnt(2)\n"                           \
  "v_mul_lo_u32 %[a2], %[a2], %[b2]\n"             \
  "s_waitcnt vmcnt(0)\n"                           \
  "v_mul_lo_u32 %[a3], %[a3], %[b3]\n"             \
  "v_add3_u32 %[sum], %[sum], %[a2], %[a3]\n"      \
  "s_sub_u32 %[left], %[left], 4\n"                \
  "s_cmp_lt_u32 %[left], 4\n"                      \
  "s_cbranch_scc0 .Lfour%=\n"                      \
  ".Lone%=:\n"                                     \
  "s_cmp_lt_u32 %[left], 1\n"                      \
  "s_cbranch_scc1 .Ldone%=\n"                      \
  "global_load_dword %[a0], %[a], off\n"           \
  "global_load_dword %[b0], %[b], off\n"           \
  "v_lshl_add_u64 %[a], %[a], 0, 4\n"              \
  "v_lshl_add_u64 %[b], %[b], 0, %[b_step]\n"      \
  "s_sub_u32 %[left], %[left], 1\n"                \
  "s_waitcnt vmcnt(0)\n"                           \
  "v_mul_lo_u32 %[a0], %[a0], %[b0]\n"             \
  "v_add_u32 %[sum], %[sum], %[a0]\n"              \
  "s_branch .Lone%=\n"                             \
  ".Ldone%=:\n"

namespace gcn {

// `count` and `b_step`, which is in bytes, must be the same for the whole wave.
__device__ inline unsigned dot_product([[maybe_unused]] const unsigned* a,
                                       [[maybe_unused]] const unsigned* b,
                                       [[maybe_unused]] std::int64_t b_step,
                                       [[maybe_unused]] unsigned count) {
  unsigned sum = 0;
  // Other targets lack the 64-bit addition, and the variant's `archs` skips them.
#ifdef __gfx942__
  unsigned a_values[4];
  unsigned b_values[4];
  asm volatile(GCN_DOT_PRODUCT
               : [sum] "+&v"(sum), [a] "+&v"(a), [b] "+&v"(b), [left] "+&s"(count),
                 [a0] "=&v"(a_values[0]), [a1] "=&v"(a_values[1]), [a2] "=&v"(a_values[2]),
                 [a3] "=&v"(a_values[3]), [b0] "=&v"(b_values[0]), [b1] "=&v"(b_values[1]),
                 [b2] "=&v"(b_values[2]), [b3] "=&v"(b_values[3])
               : [b_step] "s"(b_step)
               : "scc", "memory");
#endif
  return sum;
}

}  // namespace gcn
