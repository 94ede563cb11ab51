// The one description of a product. The runner and the library both fill it in, and it passes whole
// down to a kernel's launch.
#pragma once

#include <algorithm>
#include <cstdint>
#include <gemmlab/activation.hpp>
#include <gemmlab/elements.hpp>
#include <gemmlab/layout.hpp>
#include <gemmlab/scales.hpp>
#include <utility>

namespace gemmlab {

// Sizes and row pitches, in elements. Pitches are 64-bit so that `row * ld` cannot overflow.
struct Shape {
  int m = 0, n = 0, k = 0;
  std::int64_t lda = 0, ldb = 0, ldc = 0;
};

// What the factory of a LayoutGemm gets.
struct LayoutShape : Shape {
  GemmLayout layout = {};
};

// A view of a matrix. The strides count elements.
struct StridedMatrix {
  void* start = nullptr;
  ElementType type = {};
  std::int64_t row_stride = 0, column_stride = 0;
  // To the next matrix of a batch. It is 0 if they all share this one, or if there is no batch.
  std::int64_t batch_stride = 0;
  bool is_listed = false;  // `start` is an array with a pointer to each matrix of the batch
  bool is_conjugated = false;

  // At a pitch of 1 each line has one entry. The stride along it is then 0, so that the strides
  // still show the order.
  static constexpr StridedMatrix with_pitch(const void* start, ElementType type, std::int64_t pitch,
                                            bool by_columns) {
    const StridedMatrix by_rows{const_cast<void*>(start), type, pitch, pitch > 1 ? 1 : 0};
    return by_columns ? by_rows.transposed() : by_rows;
  }

  [[nodiscard]] constexpr bool by_columns() const { return row_stride < column_stride; }
  [[nodiscard]] constexpr std::int64_t pitch() const { return std::max(row_stride, column_stride); }

  // The entries from the start of one matrix of these sides to the end of its last line's padding.
  [[nodiscard]] constexpr std::int64_t span(int rows, int columns) const {
    return (by_columns() ? columns : rows) * pitch();
  }
  [[nodiscard]] constexpr StridedMatrix transposed() const {
    StridedMatrix other = *this;
    std::swap(other.row_stride, other.column_stride);
    return other;
  }

  // The same matrix, in the same order, in other memory.
  [[nodiscard]] constexpr StridedMatrix moved_to(const void* place, std::int64_t its_pitch) const {
    StridedMatrix moved = with_pitch(place, type, its_pitch, by_columns());
    moved.batch_stride = batch_stride;
    moved.is_conjugated = is_conjugated;
    return moved;
  }

  // An entry as it is stored.
  template <class T>
  [[nodiscard]] constexpr T& at(std::int64_t matrix, std::int64_t row, std::int64_t column) const {
    T* first = is_listed ? static_cast<T* const*>(start)[matrix]
                         : static_cast<T*>(start) + matrix * batch_stride;
    return first[row * row_stride + column * column_stride];
  }

  void advance(std::int64_t entries) {
    start = static_cast<char*>(start) + entries * static_cast<std::int64_t>(type.bytes());
  }

  auto operator<=>(const StridedMatrix&) const = default;
};

// C (m x n) = f(alpha * A (m x k) * B (k x n) + beta * C + bias), for each matrix of a batch, with
// the terms added in the type `sum`. Each entry of an 8-bit A or B may have a scale, and a complex
// A or B may be conjugated.
struct Product {
  int m = 0, n = 0, k = 0;
  StridedMatrix a = {}, b = {}, c = {};
  ElementType sum = {};
  double alpha = 1, beta = 0;
  int batch_count = 1;
  // A vector, seen as an m x n matrix with one stride of 0. Without a bias, both are 0.
  StridedMatrix bias = {};
  Activation activation = Activation::kNone;
  const CompiledExpression* expression = nullptr;  // for Activation::kExpression

  Scales scale_a = {}, scale_b = {};
  double alpha_imag = 0, beta_imag = 0;

  // One with no data.
  static constexpr Product of(const LayoutShape& shape, ElementType of_a_and_b, ElementType of_c) {
    const GemmLayout layout = shape.layout;
    return {.m = shape.m,
            .n = shape.n,
            .k = shape.k,
            .a = StridedMatrix::with_pitch(nullptr, of_a_and_b, shape.lda, layout.a_by_columns),
            .b = StridedMatrix::with_pitch(nullptr, of_a_and_b, shape.ldb, layout.b_by_columns),
            .c = StridedMatrix::with_pitch(nullptr, of_c, shape.ldc, layout.c_by_columns),
            .sum = of_c.sum()};
  }

  [[nodiscard]] constexpr GemmLayout layout() const {
    return {a.by_columns(), b.by_columns(), c.by_columns()};
  }
  [[nodiscard]] constexpr LayoutShape shape() const {
    return {{.m = m, .n = n, .k = k, .lda = a.pitch(), .ldb = b.pitch(), .ldc = c.pitch()},
            layout()};
  }

  [[nodiscard]] constexpr bool reads_c() const { return beta != 0 || beta_imag != 0; }
  [[nodiscard]] constexpr bool has_bias() const { return bias.pitch() != 0; }
  [[nodiscard]] constexpr int bias_length() const {
    return !has_bias() ? 0 : bias.row_stride != 0 ? m : n;
  }
  // Whether it has a bias or an activation.
  [[nodiscard]] constexpr bool is_fused() const {
    return has_bias() || activation != Activation::kNone;
  }
  [[nodiscard]] constexpr Product unfused() const {
    Product plain = *this;
    plain.bias = {};
    plain.activation = Activation::kNone;
    plain.expression = nullptr;
    return plain;
  }

  // One product of the batch. A list of pointers must be in the host's memory.
  [[nodiscard]] Product matrix(std::int64_t index) const {
    Product one = *this;
    one.batch_count = 1;
    for (StridedMatrix* view : {&one.a, &one.b, &one.c}) {
      if (std::exchange(view->is_listed, false))
        view->start = static_cast<void* const*>(view->start)[index];
      view->advance(index * std::exchange(view->batch_stride, 0));
    }
    return one;
  }

  // What a factory may know.
  [[nodiscard]] constexpr Product without_data() const {
    Product planned = *this;
    planned.a.start = planned.b.start = planned.c.start = planned.bias.start = nullptr;
    planned.scale_a = scale_a.without_data();
    planned.scale_b = scale_b.without_data();
    planned.alpha = 1;
    planned.beta = planned.alpha_imag = planned.beta_imag = 0;
    return planned;
  }

  // The same memory, read as Cᵀ = Bᵀ Aᵀ.
  [[nodiscard]] constexpr Product transposed() const {
    Product other = *this;
    std::swap(other.m, other.n);
    other.a = b.transposed();
    other.b = a.transposed();
    other.c = c.transposed();
    other.bias = bias.transposed();
    std::swap(other.scale_a, other.scale_b);
    return other;
  }

  // The part that has `size` of its m, n or k, from `first` on. The parts of k must run in order.
  // The product must not be fused, scaled or listed.
  [[nodiscard]] Product part(int Product::* side, int first, int size) const {
    Product own = *this;
    own.*side = size;
    const auto skipped = [&](int Product::* along) { return side == along ? first : 0; };
    const int rows = skipped(&Product::m), columns = skipped(&Product::n);
    const int steps = skipped(&Product::k);
    own.a.advance(rows * a.row_stride + steps * a.column_stride);
    own.b.advance(steps * b.row_stride + columns * b.column_stride);
    own.c.advance(rows * c.row_stride + columns * c.column_stride);
    if (steps == 0) return own;
    own.beta = 1;
    own.beta_imag = 0;
    return own;
  }

  auto operator<=>(const Product&) const = default;
};

}  // namespace gemmlab
