// The 8-bit floating-point types, for the host and for every GPU. They have the same bits as CUDA's
// and HIP's types, and need none of their headers.
#pragma once

#include <gemmlab/float16.hpp>

namespace gemmlab {

// `Fraction` of its bits follow the binary point: 3 in e4m3, and 2 in e5m2. In the *fnuz* forms of
// gfx942 a byte means half as much, and the negative zero is the only NaN.
template <int Fraction, bool Fnuz>
class Float8 {
 public:
  static constexpr int kBias = (64 >> Fraction) - (Fnuz ? 0 : 1);
  static constexpr bool kHasInfinity = Fraction == 2 && !Fnuz;
  // The bytes of the largest finite value, and of a NaN.
  static constexpr std::uint8_t kLargest = Fnuz ? 0x7F : kHasInfinity ? 0x7B : 0x7E;
  static constexpr std::uint8_t kNan = Fnuz ? 0x80 : 0x7F;

  Float8() = default;
  // NOLINTBEGIN(*-explicit-constructor): it converts in both directions, as Float16 does
  template <class Number>
    requires std::is_arithmetic_v<Number>
  constexpr Float8(Number value) : __x(rounded(static_cast<double>(value))) {}

  constexpr operator float() const {
    const std::uint32_t size = __x & 0x7F;
    if (Fnuz ? __x == kNan : size > kLargest + (kHasInfinity ? 1U : 0U))
      return std::bit_cast<float>(kFloatInfinity | kFloatInfinity >> 1);
    const float value =
        size < kOne       ? static_cast<float>(size) * power_of_two(1 - kBias - Fraction)
        : size > kLargest ? std::bit_cast<float>(kFloatInfinity)
                          : std::bit_cast<float>((size + (127 - kBias) * kOne) << (23 - Fraction));
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) | (__x ^ size) << 24);
  }
  // NOLINTEND(*-explicit-constructor)

  template <int Other>
  constexpr explicit Float8(Float16<Other> value) : Float8(static_cast<float>(value)) {}
  template <int Other>
  constexpr explicit operator Float16<Other>() const {
    return static_cast<float>(*this);
  }

  // To the nearest, and to even on a tie. A value that is too large becomes the largest one if it
  // `saturates`, and otherwise infinity or NaN.
  static constexpr std::uint8_t rounded(double value, bool saturates = true) {
    const auto word = std::bit_cast<std::uint64_t>(value);
    const std::uint64_t size = word << 1 >> 1;
    const auto sign = static_cast<std::uint8_t>(word >> 63 << 7);
    if (size > std::uint64_t{0x7FF} << 52) return kNan;
    const int exponent = static_cast<int>(size >> 52) - 1023 + kBias;
    const int lost = 52 - Fraction + (exponent < 1 ? 1 - exponent : 0);
    if (lost > 53) return Fnuz ? 0 : sign;
    const std::uint64_t digits = size << 12 >> 12 | std::uint64_t{1} << 52;
    // A carry out of the fraction raises the exponent.
    const std::uint64_t kept =
        ((digits + (std::uint64_t{1} << (lost - 1)) - 1 + (digits >> lost & 1)) >> lost) +
        (exponent < 1 ? 0 : exponent - 1) * std::uint64_t{kOne};
    if (kept > kLargest)
      return saturates ? sign | kLargest : kHasInfinity ? sign | (kLargest + 1) : kNan;
    return Fnuz && kept == 0 ? 0 : sign | kept;
  }

  std::uint8_t __x;  // NOLINT(*-reserved-identifier,*-identifier-naming): the vendors' name for it

 private:
  static constexpr std::uint32_t kOne = 1U << Fraction, kFloatInfinity = 0x7F800000;

  static constexpr float power_of_two(int exponent) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(127 + exponent) << 23);
  }
};

using E4m3 = Float8<3, false>;
using E5m2 = Float8<2, false>;
using E4m3Fnuz = Float8<3, true>;
using E5m2Fnuz = Float8<2, true>;

}  // namespace gemmlab

template <int Fraction, bool Fnuz>
struct std::numeric_limits<gemmlab::Float8<Fraction, Fnuz>> {
  // NOLINTBEGIN(readability-identifier-naming): the standard's names
  static constexpr bool is_specialized = true, is_integer = false, is_signed = true;
  static constexpr int digits = Fraction + 1;
  static constexpr int min_exponent = 2 - gemmlab::Float8<Fraction, Fnuz>::kBias;
  static constexpr int max_exponent =
      (gemmlab::Float8<Fraction, Fnuz>::kLargest >> Fraction) + min_exponent - 1;
  // NOLINTEND(readability-identifier-naming)
};
