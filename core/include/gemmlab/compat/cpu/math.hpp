// The device functions that kernels call without including anything.
#pragma once

#include <math.h>  // NOLINT(*-deprecated-headers): kernels call fma() and the like unqualified

#include <bit>
#include <chrono>
#include <cstdint>
#include <type_traits>

#include "integer_functions.hpp"
#include "real_functions.hpp"
#include "rounded_math.hpp"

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

#define GEMMLAB_EXTREMES_(prefix, T)  \
  template <class = void>             \
  constexpr T prefix##min(T a, T b) { \
    return min(a, b);                 \
  }                                   \
  template <class = void>             \
  constexpr T prefix##max(T a, T b) { \
    return max(a, b);                 \
  }
GEMMLAB_EXTREMES_(u, unsigned)
GEMMLAB_EXTREMES_(ll, long long)
GEMMLAB_EXTREMES_(ull, unsigned long long)
#undef GEMMLAB_EXTREMES_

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
#if !__has_builtin(__builtin_nontemporal_load)
GEMMLAB_LOAD_(__builtin_nontemporal_load)
template <class T>
void __builtin_nontemporal_store(std::type_identity_t<T> value, T* address) {
  *address = value;
}
#endif
#undef GEMMLAB_LOAD_
#undef GEMMLAB_STORE_

#if !__has_builtin(__builtin_assume)
inline void __builtin_assume(bool /*condition*/) {}
#endif

inline int __float_as_int(float value) { return std::bit_cast<int>(value); }
inline float __int_as_float(int bits) { return std::bit_cast<float>(bits); }
inline unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }
inline float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
inline long long __double_as_longlong(double value) { return std::bit_cast<long long>(value); }
inline double __longlong_as_double(long long bits) { return std::bit_cast<double>(bits); }
inline int __double2loint(double value) { return static_cast<int>(__double_as_longlong(value)); }
inline int __double2hiint(double value) {
  return static_cast<int>(__double_as_longlong(value) >> 32);
}
inline double __hiloint2double(unsigned high, unsigned low) {
  return std::bit_cast<double>(std::uint64_t{high} << 32 | low);
}

inline void __nanosleep(unsigned /*nanoseconds*/) {}
inline unsigned __smid() { return 0; }

// Nanoseconds: a 1 GHz clock.
inline long long clock64() { return std::chrono::steady_clock::now().time_since_epoch().count(); }
inline long long __clock64() { return clock64(); }
inline long long wall_clock64() { return clock64(); }
