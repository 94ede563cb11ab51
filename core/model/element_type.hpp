// The types that matrices come in.
#pragma once

#include <array>
#include <cmath>
#include <compare>
#include <gemmlab/operands.hpp>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The table of element types. A row has the C++ type, the type in which its products are summed,
// and the other names that people type for it. The host computes only in GEMMLAB_SUM_TYPES, so
// templates are instantiated only for those.
#define GEMMLAB_SUM_TYPES(ROW)                            \
  ROW(double, double, "fp64", "double", "float64")        \
  ROW(float, float, "fp32", "float", "single", "float32") \
  ROW(int, int, "int", "int32")
#define GEMMLAB_ELEMENT_TYPES(ROW)                       \
  GEMMLAB_SUM_TYPES(ROW)                                 \
  ROW(::gemmlab::Half, float, "fp16", "half", "float16") \
  ROW(::gemmlab::BFloat16, float, "bfloat16")

namespace gemmlab {

// One row of that table.
class ElementType {
 public:
  constexpr ElementType() = default;  // the first

  template <class T>
  static constexpr ElementType of() {
    constexpr std::size_t kRow = row_named(kDtypeName<T>);
    static_assert(kRow < kRows.size(), "this type has no row in GEMMLAB_ELEMENT_TYPES");
    return ElementType(kRow);
  }

  // Finds a type by any of its names.
  static std::optional<ElementType> named(std::string_view name) {
    const std::size_t row = row_named(name);
    return row < kRows.size() ? std::optional(ElementType(row)) : std::nullopt;
  }

  static std::vector<std::string> names() {
    std::vector<std::string> all;
    for (const Row& row : kRows) all.emplace_back(row.name);
    return all;
  }

  [[nodiscard]] std::string name() const { return kRows[row_].name; }
  [[nodiscard]] constexpr std::size_t bytes() const { return kRows[row_].bytes; }
  // Binary digits, without the sign.
  [[nodiscard]] constexpr int digits() const { return kRows[row_].digits; }
  [[nodiscard]] constexpr bool is_integer() const { return kRows[row_].is_integer; }
  [[nodiscard]] constexpr ElementType sum() const {
    return ElementType(row_named(kRows[row_].sum));
  }

  // Its sums are in a wider type.
  [[nodiscard]] constexpr bool is_narrow() const { return sum() != *this; }
  // Its numbers are below 2 to this power.
  [[nodiscard]] constexpr int max_exponent() const { return kRows[row_].max_exponent; }
  [[nodiscard]] double least_normal() const {
    return is_integer() ? 0 : std::ldexp(1.0, 2 - max_exponent());
  }

  // Returns use(T()), for its C++ type T.
  template <class Use>
  auto visit(Use use) const {
#define GEMMLAB_CALL_(T, ...) +[](Use& call) { return call(T()); },
    return std::array{GEMMLAB_ELEMENT_TYPES(GEMMLAB_CALL_)}[row_](use);
#undef GEMMLAB_CALL_
  }

  auto operator<=>(const ElementType&) const = default;

 private:
  struct Row {
    const char* name;
    const char* sum;
    std::size_t bytes;
    int digits, max_exponent;
    bool is_integer;
    std::array<const char*, 4> other_names;
  };

#define GEMMLAB_ROW_(T, Sum, ...)           \
  Row{kDtypeName<T>,                        \
      kDtypeName<Sum>,                      \
      sizeof(T),                            \
      std::numeric_limits<T>::digits,       \
      std::numeric_limits<T>::max_exponent, \
      std::is_integral_v<T>,                \
      {__VA_ARGS__}},
  static constexpr std::array kRows{GEMMLAB_ELEMENT_TYPES(GEMMLAB_ROW_)};
#undef GEMMLAB_ROW_

  constexpr explicit ElementType(std::size_t row) : row_(row) {}

  static constexpr std::size_t row_named(std::string_view name) {
    for (std::size_t row = 0; row < kRows.size(); ++row) {
      if (name == kRows[row].name) return row;
      for (const char* other : kRows[row].other_names) {
        if (other != nullptr && name == other) return row;
      }
    }
    return kRows.size();
  }

  std::size_t row_ = 0;
};

}  // namespace gemmlab
