// Hopper's warpgroup instruction for 8-bit types.
#pragma once

#include <gemmlab/elements.hpp>

#include "wgmma.hpp"

// NOLINTBEGIN(misc-unused-parameters,bugprone-branch-clone): clang-tidy reads this file without its
// PTX
namespace hopper {

#define HOPPER_TYPED_(columns, types, signs, names, keeps, descriptors, ...)        \
  asm volatile("{ .reg .pred keep; setp.ne.b32 keep, " keeps                        \
               ", 0;"                                                               \
               "wgmma.mma_async.sync.aligned.m64n" #columns "k32." types " {" names \
               "}, " descriptors ", keep" signs "; }"                               \
               : __VA_ARGS__                                                        \
               : "r"(accumulate ? 1 : 0), "l"(a), "l"(b))
#define HOPPER_BYTES_(columns, count, keeps, descriptors)                                  \
  if constexpr (Count == (count)) {                                                        \
    if constexpr (std::is_same_v<T, gemmlab::E4m3>)                                        \
      HOPPER_TYPED_(columns, "f32.e4m3.e4m3", ", 1, 1", HOPPER_NAMES_##count##_, keeps,    \
                    descriptors, HOPPER_SUMS_##count##_("+f", 0));                         \
    if constexpr (std::is_same_v<T, gemmlab::E5m2>)                                        \
      HOPPER_TYPED_(columns, "f32.e5m2.e5m2", ", 1, 1", HOPPER_NAMES_##count##_, keeps,    \
                    descriptors, HOPPER_SUMS_##count##_("+f", 0));                         \
    if constexpr (std::is_same_v<T, signed char>)                                          \
      HOPPER_TYPED_(columns, "s32.s8.s8", "", HOPPER_NAMES_##count##_, keeps, descriptors, \
                    HOPPER_SUMS_##count##_("+r", 0));                                      \
    if constexpr (std::is_same_v<T, unsigned char>)                                        \
      HOPPER_TYPED_(columns, "s32.u8.u8", "", HOPPER_NAMES_##count##_, keeps, descriptors, \
                    HOPPER_SUMS_##count##_("+r", 0));                                      \
  }

// d = a * b^T over 32 steps of k, added to d if `accumulate`. It has 64 rows and 2 Count columns,
// which lie in the registers as WarpgroupSums has them. Integer sums wrap, and FP8 sums keep only
// 14 binary digits.
template <class T, class Sum, int Count>
__device__ inline void multiply_bytes(Sum (&d)[Count], std::uint64_t a, std::uint64_t b,
                                      bool accumulate) {
  HOPPER_BYTES_(32, 16, "%16", "%17, %18")
  HOPPER_BYTES_(64, 32, "%32", "%33, %34")
  HOPPER_BYTES_(128, 64, "%64", "%65, %66")
  HOPPER_BYTES_(192, 96, "%96", "%97, %98")
  HOPPER_BYTES_(256, 128, "%128", "%129, %130")
}

#undef HOPPER_TYPED_
#undef HOPPER_BYTES_

}  // namespace hopper
// NOLINTEND(misc-unused-parameters,bugprone-branch-clone)
