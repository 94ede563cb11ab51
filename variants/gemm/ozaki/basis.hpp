// The constants of the Chinese remainder theorem, for the first `count` moduli.
//
// With P their product and M_l = P / p_l, an integer X with |X| < P / 2 is the remainder nearest
// to zero of sum(y_l M_l) modulo P, where the digit y_l = X * (the inverse of M_l) modulo p_l.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace ozaki {

inline constexpr std::array<unsigned, 20> kModuli{256, 255, 253, 251, 247, 241, 239, 233, 229, 227,
                                                  223, 217, 211, 199, 197, 193, 191, 181, 179, 173};
inline constexpr int kAllModuli = kModuli.size();

// A scaled operand is an integer of up to this many 32-bit words.
inline constexpr int kMostWords = 3;

// X is rebuilt in doubles of 40 bits each, which leaves room to sum 20 byte multiples exactly. The
// top limb takes what is left over.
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

struct Basis {
  unsigned digit_weights[kAllModuli];        // with the inverse of M_l multiplied in
  double cofactors[kAllModuli][kMostLimbs];  // M_l
  double product[kMostLimbs];                // P
  double top_reciprocal;                     // 1 / P, for a number that is counted in its top limb
};

struct Tables {
  Modulus moduli[kAllModuli];
  Basis bases[kAllModuli + 1];  // by count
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

constexpr Modulus make_modulus(unsigned p) {
  const auto size = static_cast<float>(p);
  Modulus modulus{-size, std::bit_cast<float>(std::bit_cast<unsigned>(1 / size) + 1), {}, {}};
  for (int word = 0; word < kMostWords; ++word) {
    modulus.weights[word] = weights_from(32 * word, 1, p);
    modulus.biases[word] = p - worth_of(32 * word + 31, 1, p);
  }
  return modulus;
}

// Sets `limbs` to `unit` times the product of the first `count` moduli but the `skipped` one.
constexpr void multiply_moduli(double (&limbs)[kMostLimbs], int count, int skipped, double unit) {
  const int top = limbs_for(count) - 1;
  std::uint64_t whole[kMostLimbs] = {1};
  for (int l = 0; l < count; ++l) {
    std::uint64_t carry = 0;
    for (int i = 0; i <= top && l != skipped; ++i) {
      whole[i] = whole[i] * kModuli[l] + carry;
      carry = i < top ? whole[i] >> 40 : 0;
      whole[i] -= carry << 40;
    }
  }
  for (int i = 0; i <= top; ++i) limbs[i] = static_cast<double>(whole[i]) * unit;
}

constexpr Basis make_basis(int count) {
  Basis basis{};
  double product = 1;
  for (int l = 0; l < count; ++l) {
    const unsigned p = kModuli[l];
    unsigned cofactor = 1;
    for (int other = 0; other < count; ++other)
      cofactor = other == l ? cofactor : cofactor * kModuli[other] % p;
    unsigned inverse = 1;
    while (cofactor * inverse % p != 1) ++inverse;
    basis.digit_weights[l] = weights_from(0, inverse, p);
    multiply_moduli(basis.cofactors[l], count, l, kLimbUnitOverSubnormal);
    product *= p;
  }
  multiply_moduli(basis.product, count, -1, kLimbUnit);
  basis.top_reciprocal = 1 / (product * kLimbUnit);
  for (int i = 1; i < limbs_for(count); ++i) basis.top_reciprocal *= kLimbScale;
  return basis;
}

constexpr Tables make_tables() {
  Tables tables{};
  for (int l = 0; l < kAllModuli; ++l) {
    tables.moduli[l] = make_modulus(kModuli[l]);
    tables.bases[l + 1] = make_basis(l + 1);
  }
  return tables;
}

}  // namespace ozaki
