// How many digits the products and sums of a case must keep, where the user asks for fewer than
// its element type has.
#pragma once

#include <array>
#include <compare>
#include <optional>
#include <string>

namespace gemmlab {

struct Precision {
  static constexpr int kFewestDigits = 6, kMostDigits = 53;

  int digits = 0;              // binary, with the leading one. 0 is all that the type has
  bool has_f16_range = false;  // numbers lie between 2^-14 and 2^16

  static std::array<std::pair<const char*, Precision>, 5> named_ones() {
    return {{{"full", {}}, {"f32", {24}}, {"tf32", {11}}, {"f16", {11, true}}, {"bf16", {8}}}};
  }

  // A name, or a number of digits.
  static std::optional<Precision> from(const std::string& text) {
    for (const auto& [name, precision] : named_ones()) {
      if (text == name) return precision;
    }
    for (int count = kFewestDigits; count <= kMostDigits; ++count) {
      if (text == std::to_string(count)) return Precision{count};
    }
    return {};
  }

  [[nodiscard]] std::string name() const {
    for (const auto& [name, precision] : named_ones()) {
      if (*this == precision) return name;
    }
    return std::to_string(digits);
  }

  [[nodiscard]] int digits_or(int of_type) const { return digits == 0 ? of_type : digits; }
  auto operator<=>(const Precision&) const = default;
};

}  // namespace gemmlab
