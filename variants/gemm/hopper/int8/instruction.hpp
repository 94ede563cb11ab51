// Hopper's warpgroup instruction for bytes.
#pragma once

#include "../wgmma.hpp"

// NOLINTBEGIN(misc-unused-parameters): clang-tidy reads this file without its PTX
namespace hopper {

#define HOPPER_4_(i) "+r"(d[i]), "+r"(d[i + 1]), "+r"(d[i + 2]), "+r"(d[i + 3])
#define HOPPER_16_(i) HOPPER_4_(i), HOPPER_4_(i + 4), HOPPER_4_(i + 8), HOPPER_4_(i + 12)
#define HOPPER_64_(i) HOPPER_16_(i), HOPPER_16_(i + 16), HOPPER_16_(i + 32), HOPPER_16_(i + 48)

#define HOPPER_WGMMA_BYTES_(type)                                                         \
  asm volatile(                                                                           \
      "{ .reg .pred keep; setp.ne.b32 keep, %130, 0;"                                     \
      "wgmma.mma_async.sync.aligned.m64n256k32.s32." type "." type " {" HOPPER_NAMES_128_ \
      "}, %128, %129, keep; }"                                                            \
      : HOPPER_64_(0), HOPPER_64_(64)                                                     \
      : "l"(a), "l"(b), "r"(accumulate ? 1 : 0))

// d = a * b^T over 32 bytes of k, added to d if `accumulate`. Sums wrap; they do not saturate.
template <class Byte>
__device__ inline void wgmma_64x256x32(WarpgroupSums& d, std::uint64_t a, std::uint64_t b,
                                       bool accumulate) {
  if constexpr (std::is_signed_v<Byte>) HOPPER_WGMMA_BYTES_("s8");
  if constexpr (std::is_unsigned_v<Byte>) HOPPER_WGMMA_BYTES_("u8");
}

#undef HOPPER_WGMMA_BYTES_
#undef HOPPER_4_
#undef HOPPER_16_
#undef HOPPER_64_

}  // namespace hopper
// NOLINTEND(misc-unused-parameters)
