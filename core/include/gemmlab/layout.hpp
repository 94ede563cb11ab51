// How the operands of a gemm lie in memory.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gemmlab {

// Written as three letters, for A, B and C: r for row-major, and c for column-major.
struct GemmLayout {
  bool a_by_columns = false, b_by_columns = false, c_by_columns = false;

  constexpr GemmLayout() = default;
  constexpr GemmLayout(bool a, bool b, bool c)
      : a_by_columns(a), b_by_columns(b), c_by_columns(c) {}
  // A misspelt one does not compile.
  consteval GemmLayout(const char (&letters)[4])  // NOLINT(*-explicit-constructor)
      : GemmLayout(letters[0] == 'c', letters[1] == 'c', letters[2] == 'c') {
    if (std::string_view(letters).find_first_not_of("rc") != std::string_view::npos)
      throw std::invalid_argument("a layout is three letters, each r or c");
  }

  static constexpr std::array<GemmLayout, 8> all() {
    std::array<GemmLayout, 8> layouts;
    for (int i = 0; i < 8; ++i) layouts[i] = {(i & 4) != 0, (i & 2) != 0, (i & 1) != 0};
    return layouts;
  }

  [[nodiscard]] std::string name() const {
    return {a_by_columns ? 'c' : 'r', b_by_columns ? 'c' : 'r', c_by_columns ? 'c' : 'r'};
  }

  // The layout of the same memory, read as Cᵀ = Bᵀ Aᵀ.
  [[nodiscard]] constexpr GemmLayout transposed() const {
    return {!b_by_columns, !a_by_columns, !c_by_columns};
  }

  [[nodiscard]] bool is_among(const std::vector<GemmLayout>& layouts) const {
    return std::find(layouts.begin(), layouts.end(), *this) != layouts.end();
  }
  // A kernel serves the layouts that it declares and, since Cᵀ = Bᵀ Aᵀ, their transposes.
  [[nodiscard]] bool is_served_by(const std::vector<GemmLayout>& declared) const {
    return is_among(declared) || transposed().is_among(declared);
  }
  // Why such a kernel does not serve this layout. It is empty if the kernel does.
  [[nodiscard]] std::string refusal_by(const std::vector<GemmLayout>& declared) const {
    if (is_served_by(declared)) return {};
    std::string served;
    for (const GemmLayout layout : all()) {
      if (layout.is_served_by(declared)) served += (served.empty() ? "" : " or ") + layout.name();
    }
    return "it needs the layout " + served + ", and this is " + name();
  }

  auto operator<=>(const GemmLayout&) const = default;
};

}  // namespace gemmlab
