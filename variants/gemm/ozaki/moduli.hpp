// The constants of the Chinese remainder theorem, for the first `count` moduli.
//
// With P their product and M_l = P / p_l, an integer X with |X| < P / 2 is the remainder nearest
// to zero of sum(y_l M_l) modulo P, where y_l = X * (the inverse of M_l) modulo p_l.
#pragma once

#include <hip/hip_runtime.h>

#include <array>
#include <cmath>
#include <cstdint>

namespace ozaki {

inline constexpr int kMostModuli = 15;  // their product then fits three limbs
inline constexpr std::array<int, kMostModuli> kModuli{256, 255, 253, 251, 247, 241, 239, 233,
                                                      229, 227, 223, 217, 211, 199, 197};

// A long integer in three doubles of 40 bits each, which leaves room to sum 15 byte multiples of
// them exactly.
inline constexpr int kLimbs = 3;
inline constexpr double kLimbScale = 0x1p40;

// Reduces a number from its bytes: each is worth 256^i mod p, so one dp4a sums four of them.
struct Modulus {
  int p;
  int reciprocal;  // 2^32 / p
  // For a 64-bit operand. `bias` undoes the flip of the top bit that makes it unsigned.
  unsigned low_weights, high_weights, bias;
  // The same for a 32-bit sum, with the inverse of M_l multiplied in.
  unsigned sum_weights, sum_bias;
  double cofactor[kLimbs];  // M_l

  // The remainder nearest to zero, for a value under 2^20. Only for p = 256 can it be 128, which
  // as a byte is -128 and so is the same.
  [[nodiscard]] __device__ int nearest_remainder(unsigned value) const {
    return static_cast<int>(
        value -
        static_cast<unsigned>(
            (std::uint64_t{value} * static_cast<unsigned>(reciprocal) + 0x80000000U) >> 32) *
            p);
  }

  [[nodiscard]] __device__ int of_operand(std::int64_t value) const {
    const auto high = static_cast<unsigned>(value >> 32) ^ 0x80000000U;
    return nearest_remainder(
        __dp4a(static_cast<unsigned>(value), low_weights, __dp4a(high, high_weights, bias)));
  }

  [[nodiscard]] __device__ int digit_of_sum(int sum) const {
    return nearest_remainder(
        __dp4a(static_cast<unsigned>(sum) ^ 0x80000000U, sum_weights, sum_bias));
  }
};

struct Basis {
  int count;
  Modulus moduli[kMostModuli];
  double product[kLimbs];  // P
  double top_reciprocal;   // 2^80 / P
  // A scaled row or column has at most this squared norm. By Cauchy and Schwarz every sum is then
  // under P / 2, with a margin for the rounding of the norm and of the entries.
  double most_squared_norm;
};

inline Basis make_basis(int count) {
  using Wide = __uint128_t;
  const auto split = [](Wide value, double* limbs) {
    const Wide mask = (Wide{1} << 40) - 1;
    for (int i = 0; i < kLimbs; ++i)
      limbs[i] = static_cast<double>(i + 1 < kLimbs ? value >> 40 * i & mask : value >> 40 * i);
  };
  Wide product = 1;
  for (int l = 0; l < count; ++l) product *= kModuli.at(l);

  Basis basis{};
  basis.count = count;
  split(product, basis.product);
  basis.top_reciprocal = 0x1p80 / static_cast<double>(product);
  basis.most_squared_norm = static_cast<double>(product) / 2 * (1 - 0x1p-10);
  for (int l = 0; l < count; ++l) {
    const int p = kModuli.at(l);
    unsigned inverse = 1;
    while (product / p % p * inverse % p != 1) ++inverse;
    const auto worth = [&](int bit, unsigned factor) {
      return static_cast<unsigned>((Wide{factor} << bit) % p);
    };
    const auto weights = [&](int bit, unsigned factor) {
      return worth(bit, factor) | worth(bit + 8, factor) << 8 | worth(bit + 16, factor) << 16 |
             worth(bit + 24, factor) << 24;
    };
    basis.moduli[l] = {p,
                       static_cast<int>(std::lround(0x1p32 / p)),
                       weights(0, 1),
                       weights(32, 1),
                       p - worth(63, 1),
                       weights(0, inverse),
                       p - worth(31, inverse),
                       {}};
    split(product / p, basis.moduli[l].cofactor);
  }
  return basis;
}

// The low bytes of four values, in one word.
__device__ inline unsigned pack_bytes(int a, int b, int c, int d) {
  return __byte_perm(__byte_perm(a, b, 0x40), __byte_perm(c, d, 0x40), 0x5410);
}

}  // namespace ozaki
