// The constants of the Chinese remainder theorem, for the first `count` moduli.
//
// With P their product and M_l = P / p_l, an integer X with |X| < P / 2 is the remainder nearest
// to zero of sum(y_l M_l) modulo P, where the digit y_l = X * (the inverse of M_l) modulo p_l.
//
// Complex numbers take moduli in which -1 has a square root r. Each operand x + iy then gives two
// planes, x + ry and x - ry. If U and V are the products of matching planes, the real part is
// (U + V) / 2 and the imaginary part is r (V - U) / 2. `Parts` is 1 for reals, and 2 for these.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

namespace ozaki {

inline constexpr int kAllModuli = 20;
using Moduli = std::array<unsigned, kAllModuli>;

template <int Parts>
inline constexpr Moduli kModuli{256, 255, 253, 251, 247, 241, 239, 233, 229, 227,
                                223, 217, 211, 199, 197, 193, 191, 181, 179, 173};
template <>
inline constexpr Moduli kModuli<2>{241, 233, 229, 221, 205, 197, 193, 181, 173, 157,
                                   149, 137, 113, 109, 101, 97,  89,  73,  61,  53};

// What a part is worth modulo p: 1 for the real part, and r for the imaginary one.
constexpr unsigned worth_of_part(int part, unsigned p) {
  unsigned root = 1;
  while (part == 1 && (root * root + 1) % p != 0) ++root;
  return root;
}

// A scaled operand is an integer of up to this many 32-bit words.
inline constexpr int kMostWords = 3;

// X is rebuilt in doubles of 40 bits each, which leaves room to sum the multiples of all digits
// exactly. The top limb takes what is left over.
inline constexpr int kMostLimbs = 4;
inline constexpr double kLimbScale = 0x1p40;
constexpr int limbs_for(int count) { return count <= 10 ? 2 : count <= 16 ? 3 : 4; }

// The bits of a small integer, read as a float or a double, are a subnormal multiple of it. So the
// floating-point units can take it with no conversion. Limbs count in units that keep the product
// of such a digit and a cofactor normal.
inline constexpr int kLimbUnitExponent = -100;
inline constexpr double kLimbUnit = 0x1p-100, kLimbUnitOverSubnormal = 0x1p974;

// A number is reduced from its bytes: each is worth 256^i mod p, so one dp4a sums four of them.
struct Modulus {
  float minus_p, reciprocal;  // the second is rounded up
  unsigned weights[kMostWords];
  // An operand comes with its top bit flipped, which makes it unsigned. For each number of words,
  // this undoes that.
  unsigned biases[kMostWords];
};

template <int Parts>
struct Basis {
  unsigned digit_weights[kAllModuli];               // with the inverse of Parts * M_l multiplied in
  double cofactors[Parts][kAllModuli][kMostLimbs];  // M_l, times the part's worth
  double product[kMostLimbs];                       // P
  double top_reciprocal;  // 1 / P, for a number that is counted in its top limb
};

template <int Parts>
struct Tables {
  Moduli p = kModuli<Parts>;
  Modulus moduli[Parts][kAllModuli] = {};   // with the part's worth multiplied in
  Basis<Parts> bases[kAllModuli + 1] = {};  // by count
};

// Returns factor * 2^bit modulo p.
constexpr unsigned worth_of(int bit, unsigned factor, unsigned p) {
  for (; bit >= 16; bit -= 16) factor = (factor << 16) % p;
  return (factor << bit) % p;
}

constexpr unsigned weights_from(int bit, unsigned factor, unsigned p) {
  unsigned weights = 0;
  for (int byte = 0; byte < 4; ++byte) weights |= worth_of(bit + 8 * byte, factor, p) << 8 * byte;
  return weights;
}

constexpr Modulus make_modulus(unsigned p, unsigned factor) {
  const auto size = static_cast<float>(p);
  Modulus modulus{-size, std::bit_cast<float>(std::bit_cast<unsigned>(1 / size) + 1), {}, {}};
  for (int word = 0; word < kMostWords; ++word) {
    modulus.weights[word] = weights_from(32 * word, factor, p);
    modulus.biases[word] = p - worth_of(32 * word + 31, factor, p);
  }
  return modulus;
}

// Sets `limbs` to `unit` times the product of the first `count` factors.
constexpr void multiply(double (&limbs)[kMostLimbs], const Moduli& factors, int count,
                        double unit) {
  const int top = limbs_for(count) - 1;
  std::uint64_t whole[kMostLimbs] = {1};
  for (int l = 0; l < count; ++l) {
    std::uint64_t carry = 0;
    const unsigned factor = factors[l];
    for (int i = 0; i <= top; ++i) {
      whole[i] = whole[i] * factor + carry;
      carry = i < top ? whole[i] >> 40 : 0;
      whole[i] -= carry << 40;
    }
  }
  for (int i = 0; i <= top; ++i) limbs[i] = static_cast<double>(whole[i]) * unit;
}

template <int Parts>
constexpr Basis<Parts> make_basis(int count) {
  Basis<Parts> basis{};
  double product = 1;
  for (int l = 0; l < count; ++l) {
    Moduli factors = kModuli<Parts>;
    const unsigned p = std::exchange(factors[l], 1);
    unsigned cofactor = Parts;
    for (int other = 0; other < count; ++other) cofactor = cofactor * factors[other] % p;
    unsigned inverse = 1;
    while (cofactor * inverse % p != 1) ++inverse;
    basis.digit_weights[l] = weights_from(0, inverse, p);
    for (int part = 0; part < Parts; ++part) {
      factors[l] = worth_of_part(part, p);
      multiply(basis.cofactors[part][l], factors, count, kLimbUnitOverSubnormal);
    }
    product *= p;
  }
  multiply(basis.product, kModuli<Parts>, count, kLimbUnit);
  basis.top_reciprocal = 1 / (product * kLimbUnit);
  for (int i = 1; i < limbs_for(count); ++i) basis.top_reciprocal *= kLimbScale;
  return basis;
}

// A constant of its own for each count keeps it within the compilers' limits on evaluation.
template <int Parts, int Count>
inline constexpr Basis<Parts> kBasis = make_basis<Parts>(Count);

template <int Parts>
constexpr Tables<Parts> make_tables() {
  Tables<Parts> tables;
  for (int l = 0; l < kAllModuli; ++l) {
    for (int part = 0; part < Parts; ++part)
      tables.moduli[part][l] = make_modulus(tables.p[l], worth_of_part(part, tables.p[l]));
  }
  [&]<int... Before>(std::integer_sequence<int, Before...>) {
    ((tables.bases[Before + 1] = kBasis<Parts, Before + 1>), ...);
  }(std::make_integer_sequence<int, kAllModuli>());
  return tables;
}

}  // namespace ozaki
