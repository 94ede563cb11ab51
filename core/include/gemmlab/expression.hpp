// Makes a module of an activation that the user has given as a C++ expression in x.
#pragma once

#include <gemmlab/second_pass.hpp>

namespace gemmlab {

// The expression is the body of a member of a class that derives from this. So it finds these
// functions first, which unlike the standard ones take a float beside an int or a double.
struct MixedArithmetic {
#define GEMMLAB_MIXED_(name, implementation)          \
  template <class X, class Y>                         \
  __host__ __device__ static auto name(X x, Y y) {    \
    using Common = std::common_type_t<X, Y, float>;   \
    return std::implementation(Common(x), Common(y)); \
  }
  GEMMLAB_MIXED_(min, fmin)
  GEMMLAB_MIXED_(max, fmax)
  GEMMLAB_MIXED_(fmin, fmin)
  GEMMLAB_MIXED_(fmax, fmax)
  GEMMLAB_MIXED_(pow, pow)
#undef GEMMLAB_MIXED_

  template <class X, class Least, class Most>
  __host__ __device__ static auto clamp(X x, Least least, Most most) {
    return min(max(x, least), most);
  }
};

template <class Function>
bool add_expression() {
  static const CompiledExpression compiled{
      [](double x) { return Function()(x); }, [](float x) { return Function()(x); },
      [](const Product& product, void* stream, bool on_host) {
        (product.a.type.is_8_bit() ? product.c : product.a).type.visit([&]<class T>(T /*element*/) {
          if constexpr (!std::is_integral_v<T> && !kIs8Bit<T>)
            second_pass<T>(product, Function(), static_cast<hipStream_t>(stream), on_host);
        });
      }};
  this_module().expression = &compiled;
  return true;
}

}  // namespace gemmlab
