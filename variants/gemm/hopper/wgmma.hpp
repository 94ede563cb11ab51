// What all forms of Hopper's warpgroup instruction need. It reads both operands from shared memory,
// and runs on after it is issued.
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

// A descriptor that a loop moves on with one addition. Without the shuffle, the compiler would work
// it out anew in each turn.
class MovingDescriptor {
 public:
  __device__ explicit MovingDescriptor(const void* shared)
      : low_(__shfl_sync(~0U, static_cast<unsigned>(describe_lines(shared)), 0)),
        high_(describe_lines(shared) >> 32 << 32) {}

  [[nodiscard]] __device__ std::uint64_t after(unsigned sixteens_of_bytes) const {
    return high_ | (low_ + sixteens_of_bytes);
  }

 private:
  unsigned low_;
  std::uint64_t high_;
};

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

// Those operands, which are the elements of an array `d` from i on.
#define HOPPER_SUMS_4_(kind, i) kind(d[i]), kind(d[(i) + 1]), kind(d[(i) + 2]), kind(d[(i) + 3])
#define HOPPER_SUMS_16_(kind, i)                                                         \
  HOPPER_SUMS_4_(kind, i), HOPPER_SUMS_4_(kind, (i) + 4), HOPPER_SUMS_4_(kind, (i) + 8), \
      HOPPER_SUMS_4_(kind, (i) + 12)
#define HOPPER_SUMS_32_(kind, i) HOPPER_SUMS_16_(kind, i), HOPPER_SUMS_16_(kind, (i) + 16)
#define HOPPER_SUMS_64_(kind, i) HOPPER_SUMS_32_(kind, i), HOPPER_SUMS_32_(kind, (i) + 32)
#define HOPPER_SUMS_96_(kind, i) HOPPER_SUMS_64_(kind, i), HOPPER_SUMS_32_(kind, (i) + 64)
#define HOPPER_SUMS_128_(kind, i) HOPPER_SUMS_64_(kind, i), HOPPER_SUMS_64_(kind, (i) + 64)

// The instructions that `issue` makes are waited for together.
template <class Issue>
__device__ inline void in_wgmma_group(Issue issue) {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  issue();
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int Pending>
__device__ inline void wait_for_wgmma() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

// Keeps the compiler from reading the sums before the wait that precedes this.
template <int Count>
__device__ inline void pin(int (&sums)[Count]) {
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
