// The functions of real numbers that a GPU has beside those of <cmath>. The fast ones, whose names
// start with two underscores, are as exact here as the others.
#pragma once

#include <cmath>
#include <numbers>

namespace gemmlab::cpu {

// The x at which a rising function has this value. The error functions are flat outside the range.
template <class Function>
double inverse_of(Function rising, double value) {
  double low = -28;
  double high = 28;
  if (!(rising(low) <= value && value <= rising(high))) return NAN;
  if (value == rising(low) || value == rising(high))
    return value == rising(low) ? -INFINITY : INFINITY;
  for (int step = 0; step < 160; ++step)
    (rising((low + high) / 2) < value ? low : high) = (low + high) / 2;
  return high;
}

inline double inverse_erfc(double value) {
  return -inverse_of([](double x) { return std::erfc(-x); }, value);
}

// The argument is reduced first, so that whole numbers give exactly 0.
inline double sine_of_half_turns(double turns) {
  const double near = std::remainder(turns, 2);
  return std::sin(std::numbers::pi *
                  (std::fabs(near) > 0.5 ? std::copysign(1, near) - near : near));
}

template <class T>
double norm_of(int count, const T* values) {
  double norm = 0;
  for (int i = 0; i < count; ++i) norm = std::hypot(norm, values[i]);
  return norm;
}

}  // namespace gemmlab::cpu

// Each is a template, and so gives way to a function of that name in the C library or in a program.
#define GEMMLAB_REAL_FORM_(name, T, result)                                                   \
  template <class = void>                                                                     \
  T name(T x, [[maybe_unused]] T y = 0, [[maybe_unused]] T z = 0, [[maybe_unused]] T w = 0) { \
    return static_cast<T>(result);                                                            \
  }
#define GEMMLAB_REAL_(name, result) \
  GEMMLAB_REAL_FORM_(name, double, result) GEMMLAB_REAL_FORM_(name##f, float, result)
GEMMLAB_REAL_(rsqrt, (1 / std::sqrt(x)))
GEMMLAB_REAL_(rcbrt, (1 / std::cbrt(x)))
GEMMLAB_REAL_(rhypot, (1 / std::hypot(x, y)))
GEMMLAB_REAL_(norm3d, std::hypot(x, y, z))
GEMMLAB_REAL_(rnorm3d, (1 / std::hypot(x, y, z)))
GEMMLAB_REAL_(norm4d, std::hypot(std::hypot(x, y), z, w))
GEMMLAB_REAL_(rnorm4d, (1 / std::hypot(std::hypot(x, y), z, w)))
GEMMLAB_REAL_(fdivide, (x / y))
GEMMLAB_REAL_(powi, std::pow(x, y))
GEMMLAB_REAL_(sinpi, gemmlab::cpu::sine_of_half_turns(x))
GEMMLAB_REAL_(cospi, gemmlab::cpu::sine_of_half_turns(0.5 - std::fabs(std::remainder(x, 2))))
GEMMLAB_REAL_(normcdf, (std::erfc(-x / std::numbers::sqrt2) / 2))
GEMMLAB_REAL_(normcdfinv, (-std::numbers::sqrt2 * gemmlab::cpu::inverse_erfc(2.0 * x)))
GEMMLAB_REAL_(erfinv, gemmlab::cpu::inverse_of([](double at) { return std::erf(at); }, x))
GEMMLAB_REAL_(erfcinv, gemmlab::cpu::inverse_erfc(x))
GEMMLAB_REAL_(erfcx, (x > 100 ? std::numbers::inv_sqrtpi / (x + 0.5 / (x + 1 / (x + 1.5 / x)))
                              : std::exp(1.0L * x * x) * std::erfc(1.0L * x)))
GEMMLAB_REAL_(cyl_bessel_i0, std::cyl_bessel_i(0, std::fabs(x)))
GEMMLAB_REAL_(cyl_bessel_i1, std::copysign(std::cyl_bessel_i(1, std::fabs(x)), x))
GEMMLAB_REAL_FORM_(__fdividef, float, (x / y))
GEMMLAB_REAL_FORM_(__frsqrt_rn, float, (1 / std::sqrt(1.0 * x)))
GEMMLAB_REAL_FORM_(__saturatef, float, std::fmin(std::fmax(x, 0.0F), 1.0F))
#undef GEMMLAB_REAL_
#undef GEMMLAB_REAL_FORM_

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define GEMMLAB_WITH_POINTERS_(suffix, T)                            \
  template <class = void>                                            \
  void sincospi##suffix(T x, T* sine, T* cosine) {                   \
    *sine = sinpi##suffix(x);                                        \
    *cosine = cospi##suffix(x);                                      \
  }                                                                  \
  template <class = void>                                            \
  T norm##suffix(int count, const T* values) {                       \
    return static_cast<T>(gemmlab::cpu::norm_of(count, values));     \
  }                                                                  \
  template <class = void>                                            \
  T rnorm##suffix(int count, const T* values) {                      \
    return static_cast<T>(1 / gemmlab::cpu::norm_of(count, values)); \
  }
// NOLINTEND(bugprone-macro-parentheses)
GEMMLAB_WITH_POINTERS_(, double)
GEMMLAB_WITH_POINTERS_(f, float)
#undef GEMMLAB_WITH_POINTERS_

// The C library declares these names for its own use, and exports none of them.
#define __expf expf
#define __exp2f exp2f
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __sincosf sincosf
#define __powf powf
