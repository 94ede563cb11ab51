// CUDA's and HIP's 8-bit types and conversions, for a compiler that lacks one vendor's header. Each
// header that includes this names its own types with the macros at the end.
#pragma once

#include <hip/hip_fp16.h>

#include <gemmlab/float8.hpp>

namespace gemmlab::compat {

// Two or four values in one word, with the first in its lowest byte.
template <class T, class Word, class Floats>
struct Float8Pack {
  Float8Pack() = default;
  __host__ __device__ explicit Float8Pack(const Floats& values) : __x(0) {
    for (unsigned i = 0; i < sizeof __x; ++i)
      __x |= static_cast<Word>(T::rounded(reinterpret_cast<const float*>(&values)[i])) << 8 * i;
  }
  __host__ __device__ explicit operator Floats() const {
    Floats values;
    for (unsigned i = 0; i < sizeof __x; ++i) reinterpret_cast<float*>(&values)[i] = at(i);
    return values;
  }
  __device__ explicit operator __half2() const { return __floats2half2_rn(at(0), at(1)); }

  Word __x;  // NOLINT(*-reserved-identifier,*-identifier-naming): the vendors' name for it

 private:
  [[nodiscard]] __host__ __device__ float at(unsigned index) const {
    return std::bit_cast<T>(static_cast<std::uint8_t>(__x >> 8 * index));
  }
};

// The formats are numbered as both vendors number them.
template <class Use>
constexpr auto in_format(int format, Use use) {
  if (format < 2) return format == 0 ? use(E4m3()) : use(E5m2());
  return format == 2 ? use(E4m3Fnuz()) : use(E5m2Fnuz());
}

constexpr std::uint8_t to_byte(double value, int saturates, int format) {
  return in_format(format,
                   [=]<class T>(T /*element*/) { return T::rounded(value, saturates != 0); });
}

constexpr float from_byte(unsigned byte, int format) {
  return in_format(format, [=]<class T>(T /*element*/) -> float {
    return std::bit_cast<T>(static_cast<std::uint8_t>(byte));
  });
}

}  // namespace gemmlab::compat

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define GEMMLAB_FLOAT8_TYPES_(vendor, format, T)                                             \
  using __##vendor##_fp8_##format = T;                                                       \
  using __##vendor##_fp8x2_##format = gemmlab::compat::Float8Pack<T, std::uint16_t, float2>; \
  using __##vendor##_fp8x4_##format = gemmlab::compat::Float8Pack<T, std::uint32_t, float4>;
// NOLINTEND(bugprone-macro-parentheses)

#define GEMMLAB_FLOAT8_CONVERSIONS_(vendor)                                                     \
  using __##vendor##_fp8_storage_t = std::uint8_t;                                              \
  using __##vendor##_fp8x2_storage_t = std::uint16_t;                                           \
  using __##vendor##_fp8x4_storage_t = std::uint32_t;                                           \
  constexpr std::uint8_t __##vendor##_cvt_double_to_fp8(double x, int saturates, int format) {  \
    return gemmlab::compat::to_byte(x, saturates, format);                                      \
  }                                                                                             \
  constexpr std::uint8_t __##vendor##_cvt_float_to_fp8(float x, int saturates, int format) {    \
    return gemmlab::compat::to_byte(x, saturates, format);                                      \
  }                                                                                             \
  __host__ __device__ inline std::uint16_t __##vendor##_cvt_float2_to_fp8x2(                    \
      float2 pair, int saturates, int format) {                                                 \
    return gemmlab::compat::to_byte(pair.x, saturates, format) |                                \
           gemmlab::compat::to_byte(pair.y, saturates, format) << 8;                            \
  }                                                                                             \
  __device__ inline std::uint8_t __##vendor##_cvt_halfraw_to_fp8(__half_raw x, int saturates,   \
                                                                 int format) {                  \
    return gemmlab::compat::to_byte(__half2float(x), saturates, format);                        \
  }                                                                                             \
  __device__ inline __half_raw __##vendor##_cvt_fp8_to_halfraw(std::uint8_t byte, int format) { \
    return __float2half(gemmlab::compat::from_byte(byte, format));                              \
  }                                                                                             \
  __device__ inline __half2_raw __##vendor##_cvt_fp8x2_to_halfraw2(std::uint16_t pair,          \
                                                                   int format) {                \
    return __floats2half2_rn(gemmlab::compat::from_byte(pair, format),                          \
                             gemmlab::compat::from_byte(pair >> 8, format));                    \
  }
