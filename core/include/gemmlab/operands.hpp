// The operands that a launch is given. Plain data, shared by the variants and the core.
#pragma once

#include <cstdint>
#include <gemmlab/product.hpp>
#include <type_traits>

namespace gemmlab {

struct RowMajor {
  static constexpr bool a_by_columns = false, b_by_columns = false, c_by_columns = false;
};

// A Product as a kernel reads it: C (m x n) = alpha * A (m x k) * B (k x n) + beta * C. The
// pointers are aligned to 256 bytes, and the pitches count elements. For i32, `unsigned` is the
// same bits as `int`, and its overflow is defined. With a 16-bit T, sums are floats, and `Out` is T
// or float. With an 8-bit T, it is a 16-bit type or float, or for i8 also int.
template <class T, class Out = T, class Layout = RowMajor>
struct Gemm {
  static_assert(std::is_same_v<Out, T> || std::is_same_v<Out, SumOf<T>> || kIs8Bit<T>,
                "C has the type of A and B, or that of their sums");
  static constexpr const char* kProblem = "gemm";
  static constexpr const char* kDtype = kDtypeName<T>;
  static constexpr const char* kDtypeOfC = kDtypeName<Out>;
  static constexpr bool kHasLayout = std::is_same_v<Layout, GemmLayout>;

  int m, n, k;
  SumOf<Out> alpha, beta;
  const T* a;
  const T* b;
  Out* c;
  std::int64_t lda, ldb, ldc;
  Layout layout = {};

  static Gemm of(const Product& product) {
    Gemm g{.m = product.m,
           .n = product.n,
           .k = product.k,
           .alpha = scalar_of<SumOf<Out>>(product.alpha, product.alpha_imag),
           .beta = scalar_of<SumOf<Out>>(product.beta, product.beta_imag),
           .a = static_cast<const T*>(product.a.start),
           .b = static_cast<const T*>(product.b.start),
           .c = static_cast<Out*>(product.c.start),
           .lda = product.a.pitch(),
           .ldb = product.b.pitch(),
           .ldc = product.c.pitch()};
    if constexpr (kHasLayout) g.layout = product.layout();
    return g;
  }

  [[nodiscard]] Product described() const {
    return {.m = m,
            .n = n,
            .k = k,
            .a = StridedMatrix::with_pitch(a, ElementType::of<T>(), lda, layout.a_by_columns),
            .b = StridedMatrix::with_pitch(b, ElementType::of<T>(), ldb, layout.b_by_columns),
            .c = StridedMatrix::with_pitch(c, ElementType::of<Out>(), ldc, layout.c_by_columns),
            .sum = ElementType::of<SumOf<Out>>(),
            .alpha = parts_of(alpha).real,
            .beta = parts_of(beta).real,
            .alpha_imag = parts_of(alpha).imag,
            .beta_imag = parts_of(beta).imag};
  }

  [[nodiscard]] constexpr const T& a_at(std::int64_t row, std::int64_t column) const {
    return a[offset(row, column, lda, layout.a_by_columns)];
  }
  [[nodiscard]] constexpr const T& b_at(std::int64_t row, std::int64_t column) const {
    return b[offset(row, column, ldb, layout.b_by_columns)];
  }
  [[nodiscard]] constexpr Out& c_at(std::int64_t row, std::int64_t column) const {
    return c[offset(row, column, ldc, layout.c_by_columns)];
  }

  // In this form the compiler can move the tests of `by_columns` out of a loop.
  static constexpr std::int64_t offset(std::int64_t row, std::int64_t column, std::int64_t pitch,
                                       bool by_columns) {
    return row * (by_columns ? 1 : pitch) + column * (by_columns ? pitch : 1);
  }
};

// The same, with each operand row-major or column-major as `layout` says. A pitch is the distance
// between an operand's rows, or between its columns if it is column-major.
template <class T, class Out = T>
using LayoutGemm = Gemm<T, Out, GemmLayout>;

// A bias has the type of A and B, or that of C if they have 8 bits.
template <class T, class Out>
using BiasOf = std::conditional_t<kIs8Bit<T>, Out, T>;

// The same with a bias and an activation, which store_result applies. `Plain` is one of the above.
template <class Plain>
struct Fused : Plain {
  StridedMatrix bias = {};  // in its BiasOf type, or in that of the sums
  Activation activation = Activation::kNone;
  const CompiledExpression* expression = nullptr;

  static Fused of(const Product& product) {
    return {Plain::of(product), product.bias, product.activation, product.expression};
  }

  [[nodiscard]] Product described() const {
    Product product = Plain::described();
    product.bias = bias;
    product.activation = activation;
    product.expression = expression;
    return product;
  }
};

// The same with the scales of 8-bit operands, which may have none. `Plain` is one of the above.
template <class Plain>
struct Scaled : Plain {
  Scales scale_a = {}, scale_b = {};

  static Scaled of(const Product& product) {
    return {Plain::of(product), product.scale_a, product.scale_b};
  }

  [[nodiscard]] Product described() const {
    Product product = Plain::described();
    product.scale_a = scale_a;
    product.scale_b = scale_b;
    return product;
  }
};

// The same with complex operands, of which the product may want the conjugates. `a_at` and `b_at`
// give the entries as they are stored. `Plain` is one of the above.
template <class Plain>
struct Conjugated : Plain {
  bool conjugates_a = false, conjugates_b = false;

  static Conjugated of(const Product& product) {
    return {Plain::of(product), product.a.is_conjugated, product.b.is_conjugated};
  }

  [[nodiscard]] Product described() const {
    Product product = Plain::described();
    product.a.is_conjugated = conjugates_a;
    product.b.is_conjugated = conjugates_b;
    return product;
  }
};

// A batch of products, of which `Single` is the first. The strides count elements, and that of a
// shared operand is 0. The later matrices are aligned only as far as the strides keep them so.
template <class Single>
struct Batched : Single {
  int batch_count = 1;
  std::int64_t stride_a = 0, stride_b = 0, stride_c = 0;

  static Batched of(const Product& product) {
    return {Single::of(product), product.batch_count, product.a.batch_stride,
            product.b.batch_stride, product.c.batch_stride};
  }

  [[nodiscard]] Product described() const {
    Product product = Single::described();
    product.batch_count = batch_count;
    product.a.batch_stride = stride_a;
    product.b.batch_stride = stride_b;
    product.c.batch_stride = stride_c;
    return product;
  }

  [[nodiscard]] constexpr Single matrix(std::int64_t index) const {
    Single one = *this;
    one.a += index * stride_a;
    one.b += index * stride_b;
    one.c += index * stride_c;
    return one;
  }
};

template <class T, class Out>
using ScaledGemm = Scaled<LayoutGemm<T, Out>>;

template <class T, class Out = T>
using FullGemm = Batched<Fused<LayoutGemm<T, Out>>>;

template <class T>
using ComplexGemm = Conjugated<LayoutGemm<T>>;

// All that a product of these types can have.
template <class T, class Out>
using AnyGemm = std::conditional_t<
    kIs8Bit<T>, Batched<Fused<ScaledGemm<T, Out>>>,
    std::conditional_t<kIsComplex<T>, Batched<Fused<ComplexGemm<T>>>, FullGemm<T, Out>>>;

template <class Operands>
concept IsScaled = requires(const Operands& g) { g.scale_a; };

template <class Operands>
concept IsConjugated = requires(const Operands& g) { g.conjugates_a; };

template <class Operands>
concept IsFused = requires(const Operands& g) { g.bias; };

template <class Operands>
concept IsBatched = requires(const Operands& g) { g.batch_count; };

// Row-major: D = A * B + C modulo 2^32. Entry i = row * ldb + column of B is in word
// i / (32 / bits), with the first entry in the lowest bits. So `ldb` counts entries, not words, and
// a row may start inside a word. C and D share a pitch.
struct Packed {
  static constexpr const char* kProblem = "packed";
  static constexpr const char* kDtype = "i32";

  int m, n, k;
  int bits;
  bool is_signed;
  const int* a;
  const unsigned* b;
  const int* c;
  int* d;
  std::int64_t lda, ldb, ldc;
};

// Where one product's blocks start in their pools, in elements, counted from 1 as in DBCSR.
struct StackEntry {
  int a, b, c;
};

// C += A * B for each entry, and many entries may share one C. Blocks are dense and column-major,
// and B is stored transposed: A(i, l) is at l * m + i, B(l, j) at l * n + j, C(i, j) at j * m + i.
// A block is aligned only to its elements.
template <class T>
struct Stack {
  static constexpr const char* kProblem = "stack";
  static constexpr const char* kDtype = kDtypeName<T>;

  int m, n, k, size;
  const StackEntry* entries;
  const T* a;
  const T* b;
  T* c;
};

// Each of the column-major m x n blocks that `offsets` names becomes n x m, in place. The offsets
// count elements from 0, as in DBCSR.
template <class T>
struct Transpose {
  static constexpr const char* kProblem = "transpose";
  static constexpr const char* kDtype = kDtypeName<T>;

  int m, n, size;
  const int* offsets;
  T* blocks;
};

// The longest side of a block in a Stack or a Transpose.
inline constexpr int kLongestBlockSide = 80;

}  // namespace gemmlab
