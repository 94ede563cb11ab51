// Divides by a number that the host knows in advance. A GPU has no instruction for integer
// division, and the long sequence that replaces it would delay a small kernel's first load.
#pragma once

#include <cstdint>

namespace tiles {

// By the method of Granlund and Montgomery. Neither number may be negative.
class Divisor {
 public:
  constexpr Divisor() : Divisor(1) {}
  constexpr explicit Divisor(int value)
      : value_(value > 0 ? value : 1),
        shift_(bits_in(value_ - 1)),
        multiplier_(static_cast<unsigned>((std::uint64_t{1} << (32 + shift_)) / value_ + 1)) {}

  [[nodiscard]] constexpr int quotient(int number) const {
    const auto bits = static_cast<unsigned>(number);
    return static_cast<int>(
        (static_cast<unsigned>(std::uint64_t{bits} * multiplier_ >> 32) + bits) >> shift_);
  }
  [[nodiscard]] constexpr int remainder(int number) const {
    return number - quotient(number) * value_;
  }

 private:
  // nvcc compiles std::bit_width for a device without a word, and wrongly.
  static constexpr int bits_in(int number) {
    int bits = 0;
    while (number >> bits != 0) ++bits;
    return bits;
  }

  int value_, shift_;
  unsigned multiplier_;  // without its 33rd bit
};

}  // namespace tiles
