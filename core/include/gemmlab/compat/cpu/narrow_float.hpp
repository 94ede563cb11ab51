// The 16-bit floating-point types, in software.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

namespace gemmlab::cpu {

// `Fraction` of its bits follow the binary point: 10 in FP16, and 7 in BF16.
template <int Fraction>
class NarrowFloat {
 public:
  NarrowFloat() = default;
  // NOLINTBEGIN(*-explicit-constructor): the GPU's types convert in both directions
  template <class Number>
    requires std::is_arithmetic_v<Number>
  NarrowFloat(Number value) : bits_(rounded(static_cast<double>(value))) {}

  operator float() const {
    const int exponent = (bits_ & kInfinity) >> Fraction;
    const int fraction = bits_ & (kOne - 1);
    const float size = (bits_ & kInfinity) == kInfinity ? (fraction == 0 ? INFINITY : NAN)
                       : exponent == 0
                           ? std::ldexp(static_cast<float>(fraction), kLeastExponent - Fraction)
                           : std::ldexp(static_cast<float>(kOne + fraction),
                                        kLeastExponent + exponent - 1 - Fraction);
    return (bits_ & kSign) != 0 ? -size : size;
  }
  // NOLINTEND(*-explicit-constructor)

  // A template, so that an operand of another type takes the built-in operator.
#define GEMMLAB_NARROW_OPERATOR_(sign)                                 \
  template <class Other>                                               \
    requires std::is_same_v<Other, NarrowFloat>                        \
  NarrowFloat operator sign(Other other) const {                       \
    return static_cast<double>(*this) sign static_cast<double>(other); \
  }                                                                    \
  NarrowFloat& operator sign##=(NarrowFloat other) { return *this = *this sign other; }
  GEMMLAB_NARROW_OPERATOR_(+)
  GEMMLAB_NARROW_OPERATOR_(-)
  GEMMLAB_NARROW_OPERATOR_(*)
  GEMMLAB_NARROW_OPERATOR_(/)
#undef GEMMLAB_NARROW_OPERATOR_

 private:
  static constexpr int kOne = 1 << Fraction, kSign = 0x8000, kInfinity = kSign - kOne;
  static constexpr int kLeastExponent = 2 - (1 << (14 - Fraction));

  // To the nearest, and to even on a tie. A carry out of the fraction raises the exponent.
  static std::uint16_t rounded(double value) {
    const int sign = std::signbit(value) ? kSign : 0;
    if (std::isnan(value)) return kInfinity | (kOne - 1);
    if (std::isinf(value)) return sign | kInfinity;
    const int exponent =
        std::fabs(value) < std::ldexp(1.0, kLeastExponent) ? kLeastExponent : std::ilogb(value);
    const auto steps =
        static_cast<int>(std::nearbyint(std::ldexp(std::fabs(value), Fraction - exponent)));
    const int size = (exponent - kLeastExponent) * kOne + steps;
    return sign | (size < kInfinity ? size : kInfinity);
  }

  std::uint16_t bits_;
};

template <class Narrow>
struct alignas(4) NarrowPair {
  Narrow x, y;
};

}  // namespace gemmlab::cpu

// CUDA gives these the same names for both types.
template <int Fraction>
auto __hadd(gemmlab::cpu::NarrowFloat<Fraction> a, gemmlab::cpu::NarrowFloat<Fraction> b) {
  return a + b;
}
template <int Fraction>
auto __hsub(gemmlab::cpu::NarrowFloat<Fraction> a, gemmlab::cpu::NarrowFloat<Fraction> b) {
  return a - b;
}
template <int Fraction>
auto __hmul(gemmlab::cpu::NarrowFloat<Fraction> a, gemmlab::cpu::NarrowFloat<Fraction> b) {
  return a * b;
}
template <int Fraction, class Narrow = gemmlab::cpu::NarrowFloat<Fraction>>
Narrow __hfma(gemmlab::cpu::NarrowFloat<Fraction> a, std::type_identity_t<Narrow> b,
              std::type_identity_t<Narrow> c) {
  return std::fma(static_cast<double>(a), static_cast<double>(b), static_cast<double>(c));
}

template <class Narrow>
auto __hadd2(gemmlab::cpu::NarrowPair<Narrow> a, gemmlab::cpu::NarrowPair<Narrow> b) {
  return decltype(a){a.x + b.x, a.y + b.y};
}
template <class Narrow>
auto __hmul2(gemmlab::cpu::NarrowPair<Narrow> a, gemmlab::cpu::NarrowPair<Narrow> b) {
  return decltype(a){a.x * b.x, a.y * b.y};
}
template <class Narrow>
auto __hfma2(gemmlab::cpu::NarrowPair<Narrow> a, decltype(a) b, decltype(a) c) {
  return decltype(a){__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}
template <class Narrow>
float __low2float(gemmlab::cpu::NarrowPair<Narrow> pair) {
  return pair.x;
}
template <class Narrow>
float __high2float(gemmlab::cpu::NarrowPair<Narrow> pair) {
  return pair.y;
}
