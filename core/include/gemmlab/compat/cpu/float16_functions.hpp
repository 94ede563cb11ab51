// The functions that CUDA and HIP have for both 16-bit types, under the same names.
#pragma once

#include <cmath>
#include <gemmlab/float16.hpp>

#include "rounded_math.hpp"

namespace gemmlab::cpu {

template <class T>
concept Value = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

template <Value T>
struct alignas(4) Float16Pair {
  T x, y;
};

// The bits of a value, as a type that converts to it.
template <Value T>
struct Float16Bits {
  Float16Bits() = default;
  // NOLINTBEGIN(*-explicit-constructor): CUDA's types convert in both directions
  Float16Bits(int bits) : x(bits) {}
  Float16Bits(T value) : x(std::bit_cast<unsigned short>(value)) {}
  operator T() const { return std::bit_cast<T>(x); }
  // NOLINTEND(*-explicit-constructor)
  unsigned short x;
};

// The nearest value, or its neighbour if that lies on the wrong side.
template <int Mode, Value T>
T rounded_to_16_bits(double value) {
  const T nearest = value;
  const double near = static_cast<float>(nearest);
  const bool goes_out = Mode == (value < 0 ? FE_DOWNWARD : FE_UPWARD);
  if (Mode == FE_TONEAREST || near == value || std::isnan(value) ||
      (std::fabs(near) > std::fabs(value)) == goes_out)
    return nearest;
  return std::bit_cast<T>(
      static_cast<unsigned short>(std::bit_cast<unsigned short>(nearest) + (goes_out ? 1 : -1)));
}

}  // namespace gemmlab::cpu

// Each comes for single values, and under a second name for pairs. The operands are a, b and c.
#define GEMMLAB_FLOAT16_FUNCTION_(name, for_pairs, result)                                       \
  template <gemmlab::cpu::Value T>                                                               \
  auto name(T first, std::type_identity_t<T> second = 0, std::type_identity_t<T> third = 0) {    \
    [[maybe_unused]] const double a = static_cast<float>(first), b = static_cast<float>(second), \
                                  c = static_cast<float>(third);                                 \
    return static_cast<std::conditional_t<std::is_same_v<decltype(result), bool>, bool, T>>(     \
        result);                                                                                 \
  }                                                                                              \
  template <class T>                                                                             \
  auto for_pairs(gemmlab::cpu::Float16Pair<T> a, decltype(a) b = {}, decltype(a) c = {}) {       \
    return decltype(a){name(a.x, b.x, c.x), name(a.y, b.y, c.y)};                                \
  }
#define GEMMLAB_FLOAT16_ARITHMETIC_(name, result)                    \
  GEMMLAB_FLOAT16_FUNCTION_(__h##name, __h##name##2, result)         \
  GEMMLAB_FLOAT16_FUNCTION_(__h##name##_rn, __h##name##2_rn, result) \
  GEMMLAB_FLOAT16_FUNCTION_(__h##name##_sat, __h##name##2_sat, std::fmin(std::fmax(result, 0), 1))
GEMMLAB_FLOAT16_ARITHMETIC_(add, (a + b))
GEMMLAB_FLOAT16_ARITHMETIC_(sub, (a - b))
GEMMLAB_FLOAT16_ARITHMETIC_(mul, (a * b))
GEMMLAB_FLOAT16_ARITHMETIC_(fma, std::fma(a, b, c))
GEMMLAB_FLOAT16_FUNCTION_(__hfma_relu, __hfma2_relu, std::max(std::fma(a, b, c), 0.0))
GEMMLAB_FLOAT16_FUNCTION_(__hdiv, __h2div, (a / b))
GEMMLAB_FLOAT16_FUNCTION_(__hmax, __hmax2, std::fmax(a, b))
GEMMLAB_FLOAT16_FUNCTION_(__hmin, __hmin2, std::fmin(a, b))
GEMMLAB_FLOAT16_FUNCTION_(__hmax_nan, __hmax2_nan, (std::isnan(b) ? b : std::max(a, b)))
GEMMLAB_FLOAT16_FUNCTION_(__hmin_nan, __hmin2_nan, (std::isnan(b) ? b : std::min(a, b)))
GEMMLAB_FLOAT16_FUNCTION_(__hneg, __hneg2, -a)
GEMMLAB_FLOAT16_FUNCTION_(__habs, __habs2, std::fabs(a))
GEMMLAB_FLOAT16_FUNCTION_(__hisnan, __hisnan2, std::isnan(a))
GEMMLAB_FLOAT16_FUNCTION_(hrcp, h2rcp, (1 / a))
GEMMLAB_FLOAT16_FUNCTION_(hrsqrt, h2rsqrt, (1 / std::sqrt(a)))
GEMMLAB_FLOAT16_FUNCTION_(hexp10, h2exp10, std::pow(10, a))
GEMMLAB_FLOAT16_FUNCTION_(htanh_approx, h2tanh_approx, std::tanh(a))
#define GEMMLAB_AS_IN_C_(name) GEMMLAB_FLOAT16_FUNCTION_(h##name, h2##name, std::name(a))
GEMMLAB_AS_IN_C_(ceil)
GEMMLAB_AS_IN_C_(floor)
GEMMLAB_AS_IN_C_(rint)
GEMMLAB_AS_IN_C_(trunc)
GEMMLAB_AS_IN_C_(sqrt)
GEMMLAB_AS_IN_C_(exp)
GEMMLAB_AS_IN_C_(exp2)
GEMMLAB_AS_IN_C_(log)
GEMMLAB_AS_IN_C_(log2)
GEMMLAB_AS_IN_C_(log10)
GEMMLAB_AS_IN_C_(sin)
GEMMLAB_AS_IN_C_(cos)
GEMMLAB_AS_IN_C_(tanh)

#define GEMMLAB_FLOAT16_TEST_(name, result)                                             \
  GEMMLAB_FLOAT16_FUNCTION_(__h##name, __h##name##2, result)                            \
  template <class T>                                                                    \
  bool __hb##name##2(gemmlab::cpu::Float16Pair<T> a, decltype(a) b) {                   \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                  \
  }                                                                                     \
  template <class T>                                                                    \
  unsigned __h##name##2_mask(gemmlab::cpu::Float16Pair<T> a, decltype(a) b) {           \
    return (__h##name(a.x, b.x) ? 0xFFFF : 0) | (__h##name(a.y, b.y) ? 0xFFFF0000 : 0); \
  }
// A form whose name ends in u is true for NaN.
#define GEMMLAB_FLOAT16_COMPARISON_(name, sign)                      \
  GEMMLAB_FLOAT16_TEST_(name, (!std::isunordered(a, b) && a sign b)) \
  GEMMLAB_FLOAT16_TEST_(name##u, (std::isunordered(a, b) || a sign b))
GEMMLAB_FLOAT16_COMPARISON_(eq, ==)
GEMMLAB_FLOAT16_COMPARISON_(ne, !=)
GEMMLAB_FLOAT16_COMPARISON_(lt, <)
GEMMLAB_FLOAT16_COMPARISON_(le, <=)
GEMMLAB_FLOAT16_COMPARISON_(gt, >)
GEMMLAB_FLOAT16_COMPARISON_(ge, >=)
#undef GEMMLAB_FLOAT16_COMPARISON_
#undef GEMMLAB_FLOAT16_TEST_
#undef GEMMLAB_AS_IN_C_
#undef GEMMLAB_FLOAT16_ARITHMETIC_
#undef GEMMLAB_FLOAT16_FUNCTION_

template <gemmlab::cpu::Value T>
int __hisinf(T value) {
  return !std::isinf(static_cast<float>(value)) ? 0 : value > 0 ? 1 : -1;
}
template <class T>
auto __lowhigh2highlow(gemmlab::cpu::Float16Pair<T> pair) {
  return decltype(pair){pair.y, pair.x};
}

#define GEMMLAB_PAIR_OPERATOR_(sign)                                                        \
  template <class T>                                                                        \
  auto operator sign(gemmlab::cpu::Float16Pair<T> a, gemmlab::cpu::Float16Pair<T> b) {      \
    return decltype(a){a.x sign b.x, a.y sign b.y};                                         \
  }                                                                                         \
  template <class T>                                                                        \
  auto& operator sign##=(gemmlab::cpu::Float16Pair<T>& a, gemmlab::cpu::Float16Pair<T> b) { \
    return a = a sign b;                                                                    \
  }
GEMMLAB_PAIR_OPERATOR_(+)
GEMMLAB_PAIR_OPERATOR_(-)
GEMMLAB_PAIR_OPERATOR_(*)
GEMMLAB_PAIR_OPERATOR_(/)
#undef GEMMLAB_PAIR_OPERATOR_

template <class T>
float __low2float(gemmlab::cpu::Float16Pair<T> pair) {
  return pair.x;
}
template <class T>
float __high2float(gemmlab::cpu::Float16Pair<T> pair) {
  return pair.y;
}

// The conversions, whose names hold that of the type: `half` or `bfloat16`.
// NOLINTBEGIN(bugprone-macro-parentheses): T and Pair are types
#define GEMMLAB_TO_FLOAT16_(suffix, mode, name, T, From)                          \
  template <class = void>                                                         \
  T name##suffix(From value) {                                                    \
    return gemmlab::cpu::rounded_to_16_bits<mode, T>(static_cast<double>(value)); \
  }
#define GEMMLAB_FLOAT16_INTEGER_(name, T, integer, Integer)                     \
  GEMMLAB_EACH_ROUNDING_(GEMMLAB_TO_FLOAT16_, __##integer##2##name, T, Integer) \
  GEMMLAB_EACH_ROUNDING_(GEMMLAB_TO_INTEGER_, __##name##2##integer, Integer, T)
#define GEMMLAB_FLOAT16_CONVERSIONS_(name, T, Pair)                                          \
  inline T __float2##name(float value) { return value; }                                     \
  GEMMLAB_EACH_ROUNDING_(GEMMLAB_TO_FLOAT16_, __float2##name, T, float)                      \
  inline T __double2##name(double value) { return value; }                                   \
  GEMMLAB_FLOAT16_INTEGER_(name, T, char, signed char)                                       \
  GEMMLAB_FLOAT16_INTEGER_(name, T, uchar, unsigned char)                                    \
  GEMMLAB_FLOAT16_INTEGER_(name, T, short, short)                                            \
  GEMMLAB_FLOAT16_INTEGER_(name, T, ushort, unsigned short)                                  \
  GEMMLAB_FLOAT16_INTEGER_(name, T, int, int)                                                \
  GEMMLAB_FLOAT16_INTEGER_(name, T, uint, unsigned)                                          \
  GEMMLAB_FLOAT16_INTEGER_(name, T, ll, long long)                                           \
  GEMMLAB_FLOAT16_INTEGER_(name, T, ull, unsigned long long)                                 \
  inline Pair __lows2##name##2(Pair a, Pair b) { return {a.x, b.x}; }                        \
  inline Pair __highs2##name##2(Pair a, Pair b) { return {a.y, b.y}; }                       \
  inline float __##name##2float(T value) { return value; }                                   \
  inline T __ushort_as_##name(unsigned short bits) { return std::bit_cast<T>(bits); }        \
  inline T __short_as_##name(short bits) { return std::bit_cast<T>(bits); }                  \
  inline auto __##name##_as_ushort(T value) { return std::bit_cast<unsigned short>(value); } \
  inline auto __##name##_as_short(T value) { return std::bit_cast<short>(value); }           \
  inline Pair make_##name##2(T low, T high) { return {low, high}; }                          \
  inline Pair __halves2##name##2(T low, T high) { return {low, high}; }                      \
  inline Pair __##name##2##name##2(T value) { return {value, value}; }                       \
  inline Pair __float2##name##2_rn(float value) { return {value, value}; }                   \
  inline Pair __floats2##name##2_rn(float low, float high) { return {low, high}; }           \
  inline Pair __float22##name##2_rn(float2 pair) { return {pair.x, pair.y}; }                \
  inline float2 __##name##22float2(Pair pair) { return {pair.x, pair.y}; }                   \
  inline T __low2##name(Pair pair) { return pair.x; }                                        \
  inline T __high2##name(Pair pair) { return pair.y; }                                       \
  inline Pair __low2##name##2(Pair pair) { return {pair.x, pair.x}; }                        \
  inline Pair __high2##name##2(Pair pair) { return {pair.y, pair.y}; }
// NOLINTEND(bugprone-macro-parentheses)
