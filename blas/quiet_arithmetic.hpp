// Planning uses floating point, which is no part of the caller's product.
#pragma once

#include <cfenv>

namespace gemmlab::blas {

// While it lives, nothing traps, no flag is left behind, and the caller's rounding mode cannot
// change a choice.
class QuietArithmetic {
 public:
  QuietArithmetic() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);  // NOLINT(performance-no-int-to-ptr)
  }
  QuietArithmetic(const QuietArithmetic&) = delete;
  QuietArithmetic& operator=(const QuietArithmetic&) = delete;
  ~QuietArithmetic() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

}  // namespace gemmlab::blas
