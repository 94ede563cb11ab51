// The constants of the Chinese remainder theorem, for the first `count` moduli.
//
// With P their product and M_l = P / p_l, an integer X with |X| < P / 2 is the remainder nearest
// to zero of sum(y_l M_l) modulo P, where the digit y_l = X * (the inverse of M_l) modulo p_l.
#pragma once

#include <hip/hip_runtime.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace ozaki {

inline constexpr std::array kModuli{256, 255, 253, 251, 247, 241, 239, 233,
                                    229, 227, 223, 217, 211, 199, 197};

template <class T>
struct Format {
  static constexpr bool kIsDouble = std::is_same_v<T, double>;
  static constexpr int kMostModuli = kIsDouble ? 15 : 8;
  // A scaled operand is an integer of this many 32-bit words.
  static constexpr int kWords = kIsDouble ? 2 : 1;
  // X is rebuilt in doubles of 40 bits each, which leaves room to sum 15 byte multiples exactly.
  static constexpr int kLimbs = kIsDouble ? 3 : 2;
};

inline constexpr double kLimbScale = 0x1p40;

// The bits of a small integer, read as a float or a double, are a subnormal multiple of it. So the
// floating-point units can take it with no conversion. Limbs count in units that keep the product
// of such a digit and a cofactor normal.
inline constexpr int kLimbUnitExponent = -100;
inline constexpr int kSubnormalExponent = -1074;

// NOLINTBEGIN(misc-unused-parameters,bugprone-branch-clone): clang-tidy reads this without its PTX
// This is written in PTX, since a build with -ftz would flush the subnormals to zero.
template <bool RoundsDown>
__device__ inline float subnormal_fma(float a, float b, float c) {
  float result = 0;
  if constexpr (RoundsDown) {
    asm volatile("fma.rm.f32 %0, %1, %2, %3;" : "=f"(result) : "f"(a), "f"(b), "f"(c));
  } else {
    asm volatile("fma.rn.f32 %0, %1, %2, %3;" : "=f"(result) : "f"(a), "f"(b), "f"(c));
  }
  return result;
}
// NOLINTEND(misc-unused-parameters,bugprone-branch-clone)

// Reduces a number from its bytes: each is worth 256^i mod p, so one dp4a sums four of them.
// Numbers come with their top bit flipped, which makes them unsigned, and a bias undoes that.
template <class T>
struct Modulus {
  using Integer = std::array<unsigned, Format<T>::kWords>;

  float minus_p, reciprocal;  // the second is rounded up
  Integer weights;
  unsigned bias;
  unsigned sum_weights, sum_bias;      // with the inverse of M_l multiplied in
  double cofactor[Format<T>::kLimbs];  // M_l

  // The result's lowest byte is the remainder nearest to zero. That can be 128 only for p = 256,
  // where the byte's value, -128, is the same modulo p.
  [[nodiscard]] __device__ unsigned residue_of(const Integer& operand) const {
    unsigned folded = bias;
#pragma unroll
    for (int i = 0; i < Format<T>::kWords; ++i) folded = __dp4a(operand[i], weights[i], folded);
    // Taking 256 from the quotient keeps the remainder positive, and does not change its lowest
    // byte.
    return remainder<false>(folded, -256 * 0x1p-149F);
  }

  // Returns the digit y_l, from 0 to p - 1.
  [[nodiscard]] __device__ unsigned digit_of(int sum) const {
    return remainder<true>(__dp4a(static_cast<unsigned>(sum) ^ 0x80000000U, sum_weights, sum_bias),
                           0);
  }

 private:
  template <bool RoundsDown>
  [[nodiscard]] __device__ unsigned remainder(unsigned under_2_to_20, float quotient_offset) const {
    const float value = __uint_as_float(under_2_to_20);
    const float quotient = subnormal_fma<RoundsDown>(value, reciprocal, quotient_offset);
    return __float_as_uint(subnormal_fma<false>(quotient, minus_p, value));
  }
};

template <class T>
struct Basis {
  int count;
  Modulus<T> moduli[Format<T>::kMostModuli];
  double product[Format<T>::kLimbs];  // P
  double top_reciprocal;              // 1 / P, for a number that is counted in its top limb
  // A scaled row or column has at most this squared norm. By Cauchy and Schwarz every sum is then
  // under P / 2, with a margin for the rounding of the norm and of the entries.
  double most_squared_norm;
};

using Wide = __uint128_t;

template <int Limbs>
void split_into_limbs(Wide value, int exponent, double (&limbs)[Limbs]) {
  for (int i = 0; i < Limbs; ++i, value >>= 40)
    limbs[i] = std::ldexp(static_cast<double>(value % (Wide{1} << 40)), exponent);
}

template <class T>
Modulus<T> make_modulus(int p, Wide product) {
  unsigned inverse = 1;
  while (product / p % p * inverse % p != 1) ++inverse;
  const auto worth = [&](int bit, unsigned factor) {
    return static_cast<unsigned>((Wide{factor} << bit) % p);
  };
  const auto weights = [&](int bit, unsigned factor) {
    return worth(bit, factor) | worth(bit + 8, factor) << 8 | worth(bit + 16, factor) << 16 |
           worth(bit + 24, factor) << 24;
  };
  Modulus<T> modulus{};
  modulus.minus_p = -static_cast<float>(p);
  modulus.reciprocal = std::nextafter(1 / static_cast<float>(p), 1.0F);
  for (int i = 0; i < Format<T>::kWords; ++i) modulus.weights.at(i) = weights(32 * i, 1);
  modulus.bias = p - worth(32 * Format<T>::kWords - 1, 1);
  modulus.sum_weights = weights(0, inverse);
  modulus.sum_bias = p - worth(31, inverse);
  split_into_limbs(product / p, kLimbUnitExponent - kSubnormalExponent, modulus.cofactor);
  return modulus;
}

template <class T>
Basis<T> make_basis(int count) {
  Wide product = 1;
  for (int l = 0; l < count; ++l) product *= kModuli.at(l);
  Basis<T> basis{};
  basis.count = count;
  for (int l = 0; l < count; ++l) basis.moduli[l] = make_modulus<T>(kModuli.at(l), product);
  split_into_limbs(product, kLimbUnitExponent, basis.product);
  const auto size = static_cast<double>(product);
  basis.top_reciprocal = std::ldexp(1 / size, 40 * (Format<T>::kLimbs - 1) - kLimbUnitExponent);
  const double fits_its_words = std::ldexp(1.0, 2 * (32 * Format<T>::kWords - 1));
  basis.most_squared_norm = std::min(size / 2, fits_its_words) * (1 - 0x1p-10);
  return basis;
}

// The low bytes of four values, in one word.
__device__ inline unsigned pack_bytes(unsigned a, unsigned b, unsigned c, unsigned d) {
  return __byte_perm(__byte_perm(a, b, 0x40), __byte_perm(c, d, 0x40), 0x5410);
}

// The low bytes of value(0) to value(15).
template <class Value>
__device__ inline uint4 pack_16_bytes(Value value) {
  const auto word = [&](int i) {
    return pack_bytes(value(i), value(i + 1), value(i + 2), value(i + 3));
  };
  return {word(0), word(4), word(8), word(12)};
}

}  // namespace ozaki
