// The function f in C = f(alpha A B + beta C + bias).
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace gemmlab {

enum class Activation : std::uint8_t { kNone, kRelu, kGelu, kGeluTanh, kSilu, kExpression };

inline constexpr std::array kActivationNames{"none", "relu", "gelu", "gelu_tanh", "silu"};

// Applies one that has a name. Integers have only relu, and are signed for it.
template <class Sum>
constexpr Sum activated(Activation activation, Sum x) {
  using enum Activation;
  if constexpr (std::is_integral_v<Sum>) {
    return activation == kRelu && static_cast<int>(x) < 0 ? 0 : x;
  } else {
    if (activation == kGelu) return x / 2 * (1 + std::erf(x * Sum(0.70710678118654752)));
    if (activation != kGeluTanh && activation != kSilu) return activation == kRelu && x < 0 ? 0 : x;
    // (1 + tanh(y)) / 2 is the logistic function of 2 y.
    const Sum slope =
        activation == kSilu ? 1 : Sum(1.5957691216057308) * (1 + Sum(0.044715) * x * x);
    return x / (1 + std::exp(-slope * x));
  }
}

struct Product;

// A user's expression in x, from a module that expression.hpp has made of it.
struct CompiledExpression {
  double (*in_double)(double);
  float (*in_float)(float);
  // Adds the product's bias to its C, and applies the expression.
  void (*apply)(const Product& product, void* stream, bool on_host);
};

}  // namespace gemmlab
