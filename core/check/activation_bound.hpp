// An activation as the verdict sees it: its values, and how far from them a right kernel can land.
#pragma once

#include <gemmlab/product.hpp>

namespace gemmlab {

class ActivationBound {
 public:
  // A kernel may evaluate the function with as few as `digits` binary digits.
  ActivationBound(const Product& product, int digits);

  [[nodiscard]] double operator()(double x) const;

  // The allowed distance from f(x), where the kernel's own x is off by at most `error`. It is
  // infinite where no value is the right one: at an overflow, or at the edge of f's domain.
  [[nodiscard]] double tolerance(double x, double error) const;

  // A quicker test, which passes nothing that `tolerance` would not.
  [[nodiscard]] bool surely_accepts(double got, double x, double error) const;

 private:
  [[nodiscard]] double own_error(double x, double value) const;

  Activation activation_;
  const CompiledExpression* expression_;
  bool sums_in_float_;
  double largest_;    // that C can hold
  double units_ = 0;  // the relative error of evaluating f; relu has none
  double underflow_ = 0;
  double scale_ = 1;  // the size of f(x) where x is about 1
};

}  // namespace gemmlab
