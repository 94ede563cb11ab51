// The device functions that kernels call without including anything.
#pragma once

#include <math.h>  // NOLINT(*-deprecated-headers): kernels call fma() and the like unqualified

#include <bit>
#include <chrono>
#include <cstdint>
#include <type_traits>

template <class A, class B>
  requires std::is_arithmetic_v<A> && std::is_arithmetic_v<B>
constexpr std::common_type_t<A, B> min(A a, B b) {
  using Common = std::common_type_t<A, B>;
  return static_cast<Common>(b) < static_cast<Common>(a) ? b : a;
}
template <class A, class B>
  requires std::is_arithmetic_v<A> && std::is_arithmetic_v<B>
constexpr std::common_type_t<A, B> max(A a, B b) {
  using Common = std::common_type_t<A, B>;
  return static_cast<Common>(a) < static_cast<Common>(b) ? b : a;
}

// These differ only in what they tell the caches.
#define GEMMLAB_LOAD_(name)  \
  template <class T>         \
  T name(const T* address) { \
    return *address;         \
  }
#define GEMMLAB_STORE_(name)                             \
  template <class T>                                     \
  void name(T* address, std::type_identity_t<T> value) { \
    *address = value;                                    \
  }
GEMMLAB_LOAD_(__ldg)
GEMMLAB_LOAD_(__ldca)
GEMMLAB_LOAD_(__ldcg)
GEMMLAB_LOAD_(__ldcs)
GEMMLAB_LOAD_(__ldcv)
GEMMLAB_LOAD_(__ldlu)
GEMMLAB_STORE_(__stcg)
GEMMLAB_STORE_(__stcs)
GEMMLAB_STORE_(__stwb)
GEMMLAB_STORE_(__stwt)
#undef GEMMLAB_LOAD_
#undef GEMMLAB_STORE_

#if !__has_builtin(__builtin_assume)
inline void __builtin_assume(bool /*condition*/) {}
#endif

inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }
inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dmul_rn(double a, double b) { return a * b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline double __dsub_rn(double a, double b) { return a - b; }
inline float __fdividef(float a, float b) { return a / b; }
inline unsigned __umul24(unsigned a, unsigned b) { return a * b; }
inline int __mul24(int a, int b) { return a * b; }
inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __popcll(unsigned long long bits) { return std::popcount(bits); }
inline int __clz(int bits) { return std::countl_zero(static_cast<unsigned>(bits)); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline unsigned __umulhi(unsigned a, unsigned b) { return std::uint64_t{a} * b >> 32; }
inline int __float_as_int(float value) { return std::bit_cast<int>(value); }
inline float __int_as_float(int bits) { return std::bit_cast<float>(bits); }
inline unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }
inline float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
inline long long __double_as_longlong(double value) { return std::bit_cast<long long>(value); }
inline double __longlong_as_double(long long bits) { return std::bit_cast<double>(bits); }

// Nanoseconds: a 1 GHz clock.
inline long long clock64() { return std::chrono::steady_clock::now().time_since_epoch().count(); }
