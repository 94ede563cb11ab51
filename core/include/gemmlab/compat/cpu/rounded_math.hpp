// The operations and conversions whose names end in a direction of rounding: _rn, _rz, _ru or _rd.
#pragma once

#include <cfenv>
#include <cmath>
#include <limits>

namespace gemmlab::cpu {

template <class T>
T reread(T value) {
  const volatile T held = value;
  return held;
}

// The values pass through volatiles, or the compiler could move the operation out of the mode.
template <int Mode, class Operation, class... Values>
auto rounded(Operation operation, Values... values) {
  if constexpr (Mode == FE_TONEAREST) {
    return operation(values...);
  } else {
    std::fesetround(Mode);
    const volatile auto result = operation(reread(values)...);
    std::fesetround(FE_TONEAREST);
    return +result;
  }
}

// A GPU saturates, and gives 0 for NaN.
template <int Mode, class Integer>
Integer rounded_to(double value) {
  using Limits = std::numeric_limits<Integer>;
  const double whole = Mode == FE_TONEAREST    ? std::nearbyint(value)
                       : Mode == FE_TOWARDZERO ? std::trunc(value)
                       : Mode == FE_UPWARD     ? std::ceil(value)
                                               : std::floor(value);
  return std::isnan(whole)                             ? 0
         : whole >= static_cast<double>(Limits::max()) ? Limits::max()
         : whole <= static_cast<double>(Limits::min()) ? Limits::min()
                                                       : static_cast<Integer>(whole);
}

}  // namespace gemmlab::cpu

// Calls `FORM(suffix, mode, ...)` for each direction.
#define GEMMLAB_EACH_ROUNDING_(FORM, ...) \
  FORM(_rn, FE_TONEAREST, __VA_ARGS__)    \
  FORM(_rz, FE_TOWARDZERO, __VA_ARGS__)   \
  FORM(_ru, FE_UPWARD, __VA_ARGS__)       \
  FORM(_rd, FE_DOWNWARD, __VA_ARGS__)

// These are templates only so that a file which does not use them compiles sooner.
#define GEMMLAB_ROUNDED_(suffix, mode, name, To, From, result)                            \
  template <class = void>                                                                 \
  To name##suffix(From x, From y = 0, From z = 0) {                                       \
    const auto operation = [](From a, [[maybe_unused]] From b, [[maybe_unused]] From c) { \
      return static_cast<To>(result);                                                     \
    };                                                                                    \
    return gemmlab::cpu::rounded<mode>(operation, x, y, z);                               \
  }
#define GEMMLAB_ARITHMETIC_(letter, T)                                     \
  GEMMLAB_EACH_ROUNDING_(GEMMLAB_ROUNDED_, __##letter##add, T, T, (a + b)) \
  GEMMLAB_EACH_ROUNDING_(GEMMLAB_ROUNDED_, __##letter##sub, T, T, (a - b)) \
  GEMMLAB_EACH_ROUNDING_(GEMMLAB_ROUNDED_, __##letter##mul, T, T, (a * b)) \
  GEMMLAB_EACH_ROUNDING_(GEMMLAB_ROUNDED_, __##letter##div, T, T, (a / b)) \
  GEMMLAB_EACH_ROUNDING_(GEMMLAB_ROUNDED_, __##letter##rcp, T, T, (1 / a)) \
  GEMMLAB_EACH_ROUNDING_(GEMMLAB_ROUNDED_, __##letter##sqrt, T, T, std::sqrt(a))
GEMMLAB_ARITHMETIC_(f, float)
GEMMLAB_ARITHMETIC_(d, double)
GEMMLAB_EACH_ROUNDING_(GEMMLAB_ROUNDED_, __fma, double, double, std::fma(a, b, c))
GEMMLAB_EACH_ROUNDING_(GEMMLAB_ROUNDED_, __fmaf, float, float, std::fma(a, b, c))
GEMMLAB_EACH_ROUNDING_(GEMMLAB_ROUNDED_, __fmaf_ieee, float, float, std::fma(a, b, c))
GEMMLAB_EACH_ROUNDING_(GEMMLAB_ROUNDED_, __double2float, float, double, a)

#define GEMMLAB_TO_INTEGER_(suffix, mode, name, Integer, From) \
  template <class = void>                                      \
  Integer name##suffix(From value) {                           \
    return gemmlab::cpu::rounded_to<mode, Integer>(value);     \
  }
#define GEMMLAB_CONVERSIONS_(name, Integer)                                     \
  GEMMLAB_EACH_ROUNDING_(GEMMLAB_TO_INTEGER_, __float2##name, Integer, float)   \
  GEMMLAB_EACH_ROUNDING_(GEMMLAB_TO_INTEGER_, __double2##name, Integer, double) \
  GEMMLAB_EACH_ROUNDING_(GEMMLAB_ROUNDED_, __##name##2float, float, Integer, a) \
  GEMMLAB_EACH_ROUNDING_(GEMMLAB_ROUNDED_, __##name##2double, double, Integer, a)
GEMMLAB_CONVERSIONS_(int, int)
GEMMLAB_CONVERSIONS_(uint, unsigned)
GEMMLAB_CONVERSIONS_(ll, long long)
GEMMLAB_CONVERSIONS_(ull, unsigned long long)
#undef GEMMLAB_CONVERSIONS_
#undef GEMMLAB_ARITHMETIC_
#undef GEMMLAB_ROUNDED_
