#include "check/activation_bound.hpp"

namespace gemmlab {

ActivationBound::ActivationBound(const Product& product, int digits)
    : activation_(product.activation),
      expression_(product.expression),
      sums_in_float_(product.sum == ElementType::of<float>()),
      largest_(std::ldexp(1.99, product.c.type.max_exponent() - 1)) {
  if (activation_ == Activation::kRelu) return;
  // Fast forms of exp, tanh and erf err by several roundings in f32. In 16 bits the same
  // instructions are good to about one, and so much room would hide real faults.
  constexpr int kDigitsOfF16 = 11;
  units_ = std::ldexp(digits <= kDigitsOfF16 ? 3.0 : 16.0, -digits);
  underflow_ = 2 * product.c.type.least_normal();
  if (activation_ != Activation::kExpression) return;
  scale_ = 0;
  for (const double x : {-2.0, -1.0, -0.5, 0.5, 1.0, 2.0}) {
    const double size = std::fabs((*this)(x)) / std::fmax(1, std::fabs(x));
    if (std::isfinite(size)) scale_ = std::fmax(scale_, size);
  }
}

double ActivationBound::operator()(double x) const {
  return activation_ == Activation::kExpression ? expression_->in_double(x)
                                                : activated(activation_, x);
}

// Formulas such as x (1 + erf) and exp(x) - 1 cancel, so the error is not relative to f(x) alone.
double ActivationBound::own_error(double x, double value) const {
  return units_ * (std::fabs(value) + scale_ * std::fmax(1, std::fabs(x))) + underflow_;
}

double ActivationBound::tolerance(double x, double error) const {
  constexpr double kForPeaksBetweenSamples = 1.125;
  const double value = (*this)(x), reach = error + units_ * std::fabs(x);
  double change = 0;
  for (const double share : {-1.0, -0.5, 0.5, 1.0}) {
    const double near = (*this)(x + share * reach);
    if (std::isnan(near) != std::isnan(value)) return INFINITY;
    change = std::fmax(change, std::fabs(near - value));
  }
  if (std::isnan(value)) return 0;
  double allowed = kForPeaksBetweenSamples * change + own_error(x, value);
  // A kernel that follows the user's formula to the letter is right, even where that loses digits.
  if (activation_ == Activation::kExpression && sums_in_float_) {
    const auto rounded = static_cast<float>(x);
    allowed += 4 * std::fabs(expression_->in_float(rounded) - (*this)(rounded));
  }
  return std::fabs(value) + allowed < largest_ ? allowed : INFINITY;
}

bool ActivationBound::surely_accepts(double got, double x, double error) const {
  const double value = (*this)(x);
  const double excess = std::fabs(got - value) - own_error(x, value);
  return excess <= 0 || excess <= std::fabs((*this)(x + error) - value) ||
         excess <= std::fabs((*this)(x - error) - value);
}

}  // namespace gemmlab
