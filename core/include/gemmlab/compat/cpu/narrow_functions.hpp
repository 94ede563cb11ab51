// The functions that CUDA and HIP have for both 16-bit types, under the same names.
#pragma once

#include <cmath>
#include <gemmlab/narrow_float.hpp>

namespace gemmlab::cpu {

template <class T>
concept Narrow = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

template <Narrow T>
struct alignas(4) NarrowPair {
  T x, y;
};

}  // namespace gemmlab::cpu

// Each comes for single values, and with a 2 for pairs.
#define GEMMLAB_NARROW_FUNCTION_(name, result)                                 \
  template <gemmlab::cpu::Narrow T>                                            \
  T name(T a, std::type_identity_t<T> b) {                                     \
    return result;                                                             \
  }                                                                            \
  template <class T>                                                           \
  auto name##2(gemmlab::cpu::NarrowPair<T> a, gemmlab::cpu::NarrowPair<T> b) { \
    return decltype(a){name(a.x, b.x), name(a.y, b.y)};                        \
  }
GEMMLAB_NARROW_FUNCTION_(__hadd, (a + b))
GEMMLAB_NARROW_FUNCTION_(__hsub, (a - b))
GEMMLAB_NARROW_FUNCTION_(__hmul, (a * b))
GEMMLAB_NARROW_FUNCTION_(__hdiv, (a / b))
GEMMLAB_NARROW_FUNCTION_(__hmax, (std::fmax(a, b)))
GEMMLAB_NARROW_FUNCTION_(__hmin, (std::fmin(a, b)))
#undef GEMMLAB_NARROW_FUNCTION_

template <gemmlab::cpu::Narrow T>
T __hfma(T a, std::type_identity_t<T> b, std::type_identity_t<T> c) {
  return std::fma(static_cast<double>(a), static_cast<double>(b), static_cast<double>(c));
}
template <class T>
auto __hfma2(gemmlab::cpu::NarrowPair<T> a, decltype(a) b, decltype(a) c) {
  return decltype(a){__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}
template <gemmlab::cpu::Narrow T>
T __hneg(T value) {
  return -value;
}
template <gemmlab::cpu::Narrow T>
T __habs(T value) {
  return std::fabs(value);
}

#define GEMMLAB_NARROW_COMPARISON_(name, sign) \
  template <gemmlab::cpu::Narrow T>            \
  bool name(T a, std::type_identity_t<T> b) {  \
    return a sign b;                           \
  }
GEMMLAB_NARROW_COMPARISON_(__heq, ==)
GEMMLAB_NARROW_COMPARISON_(__hne, !=)
GEMMLAB_NARROW_COMPARISON_(__hlt, <)
GEMMLAB_NARROW_COMPARISON_(__hle, <=)
GEMMLAB_NARROW_COMPARISON_(__hgt, >)
GEMMLAB_NARROW_COMPARISON_(__hge, >=)
#undef GEMMLAB_NARROW_COMPARISON_

#define GEMMLAB_PAIR_OPERATOR_(sign)                                                      \
  template <class T>                                                                      \
  auto operator sign(gemmlab::cpu::NarrowPair<T> a, gemmlab::cpu::NarrowPair<T> b) {      \
    return decltype(a){a.x sign b.x, a.y sign b.y};                                       \
  }                                                                                       \
  template <class T>                                                                      \
  auto& operator sign##=(gemmlab::cpu::NarrowPair<T>& a, gemmlab::cpu::NarrowPair<T> b) { \
    return a = a sign b;                                                                  \
  }
GEMMLAB_PAIR_OPERATOR_(+)
GEMMLAB_PAIR_OPERATOR_(-)
GEMMLAB_PAIR_OPERATOR_(*)
#undef GEMMLAB_PAIR_OPERATOR_

template <class T>
float __low2float(gemmlab::cpu::NarrowPair<T> pair) {
  return pair.x;
}
template <class T>
float __high2float(gemmlab::cpu::NarrowPair<T> pair) {
  return pair.y;
}

// The conversions, whose names hold that of the type: `half` or `bfloat16`.
// NOLINTBEGIN(bugprone-macro-parentheses): T and Pair are types
#define GEMMLAB_NARROW_CONVERSIONS_(name, T, Pair)                                           \
  inline T __float2##name(float value) { return value; }                                     \
  inline T __float2##name##_rn(float value) { return value; }                                \
  inline T __double2##name(double value) { return value; }                                   \
  inline T __int2##name##_rn(int value) { return value; }                                    \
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
