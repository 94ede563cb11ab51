// Step four: each entry's digits become the integer again, and then a double.
#pragma once

#include "../tiles/epilogue.hpp"
#include "products.hpp"
#include "scaling.hpp"

namespace ozaki {

// The integer is built exactly in three limbs, so one that a double can hold comes out exactly,
// and any other with two roundings.
class LongSum {
 public:
  __device__ void add(double digit, const Modulus& modulus) {
#pragma unroll
    for (int i = 0; i < kLimbs; ++i) limbs_[i] = fma(digit, modulus.cofactor[i], limbs_[i]);
  }

  [[nodiscard]] __device__ double modulo(const Basis& basis) const {
    const double wraps = nearest(fma(limbs_[1], 1 / kLimbScale, limbs_[2]) * basis.top_reciprocal);
    const double low = fma(-wraps, basis.product[0], limbs_[0]);
    const double carry = nearest(low / kLimbScale);
    const double middle = fma(-wraps, basis.product[1], limbs_[1]) + carry;
    const double high = fma(-wraps, basis.product[2], limbs_[2]);
    return fma(fma(high, kLimbScale, middle), kLimbScale, fma(-carry, kLimbScale, low));
  }

 private:
  // Additions run at four times the rate of the conversions.
  __device__ static double nearest(double value) {
    return __dadd_rn(__dadd_rn(value, 0x1.8p52), -0x1.8p52);
  }

  double limbs_[kLimbs] = {};
};

// A signed byte of `word`, put straight into a double's significand for the same reason.
__device__ inline double signed_byte(unsigned word, int index) {
  return __hiloint2double(0x43300000,
                          static_cast<int>(__byte_perm(word ^ 0x80808080U, 0, 0x4440 + index))) -
         (0x1p52 + 128);
}

__device__ inline double unscaled(double integer, int shift) {
  return abs(shift) < 900 ? integer * __hiloint2double((1023 - shift) << 20, 0)
                          : scalbn(integer, -shift);
}

// A thread takes the 16 entries of one chunk, from the thread with its number in the products.
template <int Count>
__global__ void __launch_bounds__(kSummingThreads, 2)
    matmul_ozaki_results(const __grid_constant__ Plan plan, gemmlab::Gemm<double> g) {
  if (*plan.gave_up != 0) return;
  const unsigned half_tile = blockIdx.x / kChunksPerThread;
  const unsigned chunk = blockIdx.x % kChunksPerThread;
  uint4 digits[Count];
#pragma unroll
  for (int l = 0; l < Count; ++l)
    digits[l] = __ldcs(digits_of(plan, half_tile, chunk) + l * kSummingThreads);

  const tiles::TilePlace place =
      tile_grid(plan).place(static_cast<int>(half_tile / kClusterBlocks));
  const auto row0 =
      static_cast<int>(place.row * kTileSide + half_tile % kClusterBlocks * kBlockSide +
                       threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4);
  const auto column0 =
      static_cast<int>(place.column * kTileSide + chunk * 32 + threadIdx.x % 4 * 2);
  const int row_shifts[2] = {plan.sides[0].shifts[row0], plan.sides[0].shifts[row0 + 8]};
#pragma unroll
  for (int word = 0; word < 4; ++word) {
    LongSum sums[4];
#pragma unroll
    for (int l = 0; l < Count; ++l) {
      const unsigned bytes = word == 0   ? digits[l].x
                             : word == 1 ? digits[l].y
                             : word == 2 ? digits[l].z
                                         : digits[l].w;
#pragma unroll
      for (int i = 0; i < 4; ++i) sums[i].add(signed_byte(bytes, i), plan.basis.moduli[l]);
    }
    const int column = column0 + 8 * word;
    const int2 column_shifts = *reinterpret_cast<const int2*>(plan.sides[1].shifts + column);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      tiles::store_pair(
          g, row0 + 8 * half, column,
          unscaled(sums[2 * half].modulo(plan.basis), row_shifts[half] + column_shifts.x),
          unscaled(sums[2 * half + 1].modulo(plan.basis), row_shifts[half] + column_shifts.y));
    }
  }
}

}  // namespace ozaki
