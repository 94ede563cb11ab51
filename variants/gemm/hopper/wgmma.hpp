// Hopper's warpgroup instruction for bytes. It reads both operands from shared memory, and runs
// on after it is issued.
#pragma once

#include <type_traits>

#include "instructions.hpp"

// NOLINTBEGIN(misc-unused-parameters): clang-tidy reads this file without its PTX
namespace hopper {

// 64 x 256 sums over a warpgroup. With w the warp, g = lane / 4 and t = lane % 4, register i holds
// row 16w + g + 8 (i / 2 % 2) and column 8 (i / 4) + 2t + i % 2.
using WarpgroupSums = int[128];

// Makes wgmma's descriptor for swizzled lines of 128 bytes. Adding 2 to it moves on by 32 bytes
// along the lines. Where k is not the inner dimension, the lines come in squares of 64.
__device__ inline std::uint64_t describe_lines(const void* shared) {
  constexpr std::uint64_t kSwizzle128 = std::uint64_t{1} << 62;
  constexpr std::uint64_t kEightLinesApart = std::uint64_t{1024 / 16} << 32;
  constexpr std::uint64_t kSquaresApart = std::uint64_t{8192 / 16} << 16;
  return kSwizzle128 | kEightLinesApart | kSquaresApart | (shared_address(shared) & 0x3FFFF) / 16;
}

// The first operands of an asm statement.
#define HOPPER_NAMES_16_ "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define HOPPER_NAMES_32_ \
  HOPPER_NAMES_16_ ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define HOPPER_NAMES_64_                                             \
  HOPPER_NAMES_32_                                                   \
  ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47" \
  ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define HOPPER_NAMES_96_                                             \
  HOPPER_NAMES_64_                                                   \
  ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79" \
  ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define HOPPER_NAMES_128_                                                        \
  HOPPER_NAMES_96_                                                               \
  ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111" \
  ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"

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

__device__ inline void begin_wgmma_group() {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}
__device__ inline void commit_wgmma_group() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int Pending>
__device__ inline void wait_for_wgmma() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

// Keeps the compiler from reading the sums before the wait that precedes this.
__device__ inline void pin(WarpgroupSums& sums) {
#pragma unroll
  for (int& sum : sums) asm volatile("" : "+r"(sum)::"memory");
}
template <int Count>
__device__ inline void pin(float (&sums)[Count]) {
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

}  // namespace hopper
// NOLINTEND(misc-unused-parameters)
