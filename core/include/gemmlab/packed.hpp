// The one header that a packed variant needs.
#pragma once

#include <gemmlab/gemm.hpp>

namespace gemmlab {

// The field of `word` that starts at bit `first`, extended to 32 bits.
__host__ __device__ constexpr unsigned field_of(unsigned word, int first, int bits,
                                                bool is_signed) {
  const unsigned sign = is_signed ? 1U << (bits - 1) : 0;
  return ((word >> first & ((1U << bits) - 1)) ^ sign) - sign;
}

// B[row][column], as an unsigned number, so that sums of its products wrap.
__device__ inline unsigned unpack(const Packed& p, int row, int column) {
  const auto bit = static_cast<std::uint64_t>(row * p.ldb + column) * p.bits;
  return field_of(p.b[bit / 32], static_cast<int>(bit % 32), p.bits, p.is_signed);
}

// Calls `use` with the case's `bits` as a std::integral_constant.
template <class Use>
auto with_bits(const Params& params, const Use& use) {
  return Compiled<"bits", 4, 8, 16>::select(params, use);
}

}  // namespace gemmlab
