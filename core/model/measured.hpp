#pragma once

namespace gemmlab {

// A number that may be missing, and then counts as 0.
class Measured {
 public:
  Measured() = default;
  Measured(double value) : value_(value), is_known_(true) {}  // NOLINT(*-explicit-constructor)
  operator double() const { return value_; }                  // NOLINT(*-explicit-constructor)
  [[nodiscard]] bool is_known() const { return is_known_; }

 private:
  double value_ = 0;
  bool is_known_ = false;
};

}  // namespace gemmlab
