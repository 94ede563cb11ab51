// A and B alike, as lines that run along k: the rows of A, and the columns of B. Code that is
// written for lines serves both operands, in either order.
#pragma once

#include <gemmlab/gemm.hpp>

namespace tiles {

template <class T>
struct Lines {
  const T* values;
  int count, length;
  std::int64_t pitch;
  bool k_is_inner;  // the values of one line are neighbours in memory

  [[nodiscard]] constexpr std::int64_t line_step() const { return k_is_inner ? pitch : 1; }
  [[nodiscard]] constexpr std::int64_t k_step() const { return k_is_inner ? 1 : pitch; }
  [[nodiscard]] constexpr const T* at(int line, int k) const {
    return values + (k_is_inner ? line * pitch + k : k * pitch + line);
  }
};

template <class T>
constexpr Lines<T> rows_of_a(const gemmlab::LayoutGemm<T>& g) {
  return {g.a, g.m, g.k, g.lda, !g.layout.a_by_columns};
}

template <class T>
constexpr Lines<T> columns_of_b(const gemmlab::LayoutGemm<T>& g) {
  return {g.b, g.n, g.k, g.ldb, g.layout.b_by_columns};
}

// The layouts with a row-major C. The other four are their transposes.
inline std::vector<gemmlab::GemmLayout> any_order_of_a_and_b() {
  return {"rrr", "rcr", "crr", "ccr"};
}

}  // namespace tiles
