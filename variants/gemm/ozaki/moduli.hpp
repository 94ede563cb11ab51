// Arithmetic modulo the numbers of basis.hpp, on the device. Residues run from 0 to p - 1, since
// the tensor cores draw less power on such bytes than on signed ones, and so keep a higher clock.
#pragma once

#include <hip/hip_runtime.h>

#include "decision.hpp"

namespace ozaki {

static __constant__ Tables<1> kRealTables = make_tables<1>();
static __constant__ Tables<2> kComplexTables = make_tables<2>();

template <class T>
__device__ inline const Tables<kParts<T>>& tables() {
  if constexpr (gemmlab::kIsComplex<T>) {
    return kComplexTables;
  } else {
    return kRealTables;
  }
}

// NOLINTBEGIN(misc-unused-parameters): clang-tidy reads this without its PTX
// The number is read as a subnormal float. This is written in PTX, since a build with -ftz would
// flush that to zero.
__device__ inline unsigned remainder_of(unsigned under_2_to_22, const Modulus& modulus) {
  unsigned remainder = 0;
  asm volatile("{ .reg .f32 q; fma.rm.f32 q, %1, %2, 0f00000000; fma.rn.f32 %0, q, %3, %1; }"
               : "=r"(remainder)
               : "r"(under_2_to_22), "f"(modulus.reciprocal), "f"(modulus.minus_p));
  return remainder;
}
// NOLINTEND(misc-unused-parameters)

// A signed integer with its top bit flipped. The lowest word comes first.
template <int Words>
using Integer = std::array<unsigned, Words>;

// Returns a number under 2^12 p that is congruent to the operand, times its part's worth.
template <int Words>
__device__ inline unsigned folded(const Integer<Words>& operand, const Modulus& modulus) {
  unsigned sum = modulus.biases[Words - 1];
#pragma unroll
  for (int i = 0; i < Words; ++i) sum = __dp4a(operand[i], modulus.weights[i], sum);
  return sum;
}

// Returns a number under 2^18 that is congruent to `sum` times the factor in `weights`.
__device__ inline unsigned folded(int sum, unsigned weights) {
  return __dp4a(static_cast<unsigned>(sum), weights, 0U);
}

// The low bytes of four values, in one word.
__device__ inline unsigned pack_bytes(unsigned a, unsigned b, unsigned c, unsigned d) {
  return __byte_perm(__byte_perm(a, b, 0x40), __byte_perm(c, d, 0x40), 0x5410);
}

// The low bytes of value(0) to value(Count - 1), where there are 8 or 16.
template <int Count, class Value>
__device__ inline auto packed(Value value) {
  const auto word = [&](int i) {
    return pack_bytes(value(i), value(i + 1), value(i + 2), value(i + 3));
  };
  if constexpr (Count == 8) {
    return uint2{word(0), word(4)};
  } else {
    return uint4{word(0), word(4), word(8), word(12)};
  }
}

}  // namespace ozaki
