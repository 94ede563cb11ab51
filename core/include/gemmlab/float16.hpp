// The 16-bit floating-point types, for the host and for every GPU. They have the same bits as
// CUDA's and HIP's types, and need none of their headers.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace gemmlab {

// `Fraction` of its bits follow the binary point: 10 in FP16, and 7 in BF16.
template <int Fraction>
class Float16 {
 public:
  Float16() = default;
  // NOLINTBEGIN(*-explicit-constructor): the GPUs' types convert in both directions
  template <class Number>
    requires std::is_convertible_v<Number, float> && (!std::is_class_v<Number>)
  constexpr Float16(Number value) : bits_(rounded(as_float(value))) {}

  constexpr operator float() const {
    if constexpr (!kIsHalf) return std::bit_cast<float>(std::uint32_t{bits_} << 16);
#if defined(__CUDA_ARCH__) && !defined(__clang__) && defined(__NVCC__)
    if (!std::is_constant_evaluated()) {
      float value = 0;
      asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits_));
      return value;
    }
#elif defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
    return std::bit_cast<_Float16>(bits_);
#endif
    const std::uint32_t size = bits_ & (kSign - 1);
    const float value = size < kOne ? static_cast<float>(size) * 0x1p-24F
                        : size < kInfinity
                            ? std::bit_cast<float>((size << kLostBits) + kRebias)
                            : std::bit_cast<float>(size << kLostBits | kFloatInfinity);
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) | (bits_ ^ size) << 16);
  }
  // NOLINTEND(*-explicit-constructor)

  // A template, so that an operand of another type takes the built-in operator.
#define GEMMLAB_FLOAT16_OPERATOR_(sign)                              \
  template <class Other>                                             \
    requires std::is_same_v<Other, Float16>                          \
  constexpr Float16 operator sign(Other other) const {               \
    return static_cast<float>(*this) sign static_cast<float>(other); \
  }                                                                  \
  constexpr Float16& operator sign##=(Float16 other) { return *this = *this sign other; }
  GEMMLAB_FLOAT16_OPERATOR_(+)
  GEMMLAB_FLOAT16_OPERATOR_(-)
  GEMMLAB_FLOAT16_OPERATOR_(*)
  GEMMLAB_FLOAT16_OPERATOR_(/)
#undef GEMMLAB_FLOAT16_OPERATOR_
  constexpr Float16 operator-() const { return -static_cast<float>(*this); }

 private:
  static constexpr bool kIsHalf = Fraction == 10;
  static constexpr int kLostBits = 23 - Fraction;
  static constexpr std::uint32_t kOne = 1U << Fraction, kSign = 0x8000, kInfinity = kSign - kOne;
  static constexpr std::uint32_t kFloatInfinity = 0x7F800000;
  static constexpr std::uint32_t kRebias = kIsHalf ? (127U - 15) << 23 : 0;

  // A double that lies between two floats goes to the odd one, so that it is not rounded twice.
  template <class Number>
  static constexpr float as_float(Number value) {
    const auto near = static_cast<float>(value);
    if constexpr (std::is_same_v<Number, double>) {
      const auto word = std::bit_cast<std::uint32_t>(near);
      const bool went_out = value < 0 ? near < value : near > value;
      if (near != value) return std::bit_cast<float>((word - (went_out ? 1 : 0)) | 1);
    }
    return near;
  }

  // To the nearest, and to even on a tie. A carry out of the fraction raises the exponent.
  static constexpr std::uint16_t rounded(float value) {
#if __CUDA_ARCH__ >= 800 && !defined(__clang__) && defined(__NVCC__)
    if (!std::is_constant_evaluated()) {
      std::uint16_t bits = 0;
      if constexpr (kIsHalf) asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
      if constexpr (!kIsHalf) asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
      return bits;
    }
#elif defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
    if constexpr (kIsHalf) return std::bit_cast<std::uint16_t>(static_cast<_Float16>(value));
#endif
    const auto word = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t sign = word >> 16 & kSign;
    const std::uint32_t size = word << 1 >> 1;
    if (size > kFloatInfinity) return kSign - 1;
    // Adding 0.5 rounds to a subnormal FP16, because the last digits of both have the same value.
    if (kIsHalf && size < kRebias + (kOne << kLostBits))
      return sign | (std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) & 0xFFFF);
    const std::uint32_t nudge = (1U << (kLostBits - 1)) - 1 + (size >> kLostBits & 1);
    const std::uint32_t kept = (size - kRebias + nudge) >> kLostBits;
    return sign | (kept < kInfinity ? kept : kInfinity);
  }

  std::uint16_t bits_;
};

using Half = Float16<10>;
using BFloat16 = Float16<7>;

}  // namespace gemmlab

template <int Fraction>
struct std::numeric_limits<gemmlab::Float16<Fraction>> {
  // NOLINTBEGIN(readability-identifier-naming): the standard's names
  static constexpr bool is_specialized = true, is_integer = false, is_signed = true;
  static constexpr int digits = Fraction + 1;
  static constexpr int max_exponent = 1 << (14 - Fraction), min_exponent = 3 - max_exponent;
  // NOLINTEND(readability-identifier-naming)
};
