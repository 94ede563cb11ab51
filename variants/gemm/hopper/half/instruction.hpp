// Hopper's warpgroup instruction for 16-bit types, and the one that stages its results.
#pragma once

#include <gemmlab/elements.hpp>

#include "../wgmma.hpp"

// NOLINTBEGIN(misc-unused-parameters,bugprone-branch-clone): clang-tidy reads this file without its
// PTX
namespace wgmma {

#define WGMMA_TYPED_(type, columns, names, keeps, descriptors, flips, ...)                      \
  asm volatile("{ .reg .pred keep; setp.ne.b32 keep, " keeps                                    \
               ", 0;"                                                                           \
               "wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32." type "." type " {" names \
               "}, " descriptors ", keep, 1, 1, " flips "; }"                                   \
               : __VA_ARGS__                                                                    \
               : "r"(accumulate ? 1 : 0), "l"(a), "l"(b), "n"(AFlips ? 1 : 0),                  \
                 "n"(BFlips ? 1 : 0))
#define WGMMA_(columns, ...)                                    \
  if constexpr (2 * Count == (columns) && gemmlab::kIsHalf<T>)  \
    WGMMA_TYPED_("f16", columns, __VA_ARGS__);                  \
  if constexpr (2 * Count == (columns) && !gemmlab::kIsHalf<T>) \
  WGMMA_TYPED_("bf16", columns, __VA_ARGS__)

// d = a * b^T over 16 steps of k, added to d if `accumulate`. It has 64 rows and 2 Count columns,
// which lie in the registers as hopper::WarpgroupSums has them. An operand flips if k is not its
// inner dimension.
template <class T, bool AFlips, bool BFlips, int Count>
__device__ inline void multiply(float (&d)[Count], std::uint64_t a, std::uint64_t b,
                                bool accumulate) {
  WGMMA_(32, HOPPER_NAMES_16_, "%16", "%17, %18", "%19, %20", HOPPER_SUMS_16_("+f", 0));
  WGMMA_(64, HOPPER_NAMES_32_, "%32", "%33, %34", "%35, %36", HOPPER_SUMS_32_("+f", 0));
  WGMMA_(128, HOPPER_NAMES_64_, "%64", "%65, %66", "%67, %68", HOPPER_SUMS_64_("+f", 0));
  WGMMA_(192, HOPPER_NAMES_96_, "%96", "%97, %98", "%99, %100", HOPPER_SUMS_96_("+f", 0));
  WGMMA_(256, HOPPER_NAMES_128_, "%128", "%129, %130", "%131, %132", HOPPER_SUMS_128_("+f", 0));
}

#undef WGMMA_TYPED_
#undef WGMMA_

// Rounds two values to T and packs them into one register.
template <class T>
__device__ inline unsigned pack(float first, float second) {
  unsigned both = 0;
  if constexpr (gemmlab::kIsHalf<T>) {
    asm volatile("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(first), "f"(second));
  } else {
    asm volatile("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(first), "f"(second));
  }
  return both;
}

// One instruction, which is right to 11 bits.
__device__ inline float fast_tanh(float x) {
  __asm__("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
}

// The reverse of gemmlab::nvidia::load_matrices.
__device__ inline void store_matrices(void* row, const unsigned* registers) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(
                   hopper::shared_address(row)),
               "r"(registers[0]), "r"(registers[1]), "r"(registers[2]), "r"(registers[3])
               : "memory");
}

}  // namespace wgmma
// NOLINTEND(misc-unused-parameters,bugprone-branch-clone)
