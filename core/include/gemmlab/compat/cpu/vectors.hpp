// The vector types of the kernel language, with HIP's operators on them.
#pragma once

#include <array>
#include <bit>
#include <type_traits>

namespace gemmlab::cpu {

template <class Vector>
inline constexpr bool kIsVector = false;

template <class Left, class Right>
concept VectorOperands = (kIsVector<Left> && std::is_same_v<Left, Right>) ||
                         (kIsVector<Left> && std::is_arithmetic_v<Right>) ||
                         (std::is_arithmetic_v<Left> && kIsVector<Right>);

template <class Vector>
using Components = std::array<decltype(Vector::x), sizeof(Vector) / sizeof(Vector::x)>;

// A number stands for a vector that holds it in each place.
template <class Vector, class Operand>
Components<Vector> components(const Operand& operand) {
  if constexpr (kIsVector<Operand>) {
    return std::bit_cast<Components<Vector>>(operand);
  } else {
    Components<Vector> repeated;
    repeated.fill(static_cast<decltype(Vector::x)>(operand));
    return repeated;
  }
}

template <class Left, class Right, class Operation>
auto by_component(const Left& left, const Right& right, Operation operation) {
  using Vector = std::conditional_t<kIsVector<Left>, Left, Right>;
  Components<Vector> result = components<Vector>(left);
  const Components<Vector> other = components<Vector>(right);
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = operation(result[i], other[i]);
  return std::bit_cast<Vector>(result);
}

}  // namespace gemmlab::cpu

// clang-format off
#define GEMMLAB_VECTOR_TYPES_(name, T)                                               \
  struct name##1 { T x; };                                                           \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                 \
  struct name##3 { T x, y, z; };                                                     \
  struct alignas(4 * sizeof(T) < 16 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  template <> inline constexpr bool gemmlab::cpu::kIsVector<name##1> = true;         \
  template <> inline constexpr bool gemmlab::cpu::kIsVector<name##2> = true;         \
  template <> inline constexpr bool gemmlab::cpu::kIsVector<name##3> = true;         \
  template <> inline constexpr bool gemmlab::cpu::kIsVector<name##4> = true;         \
  inline name##1 make_##name##1(T x) { return {x}; }                                 \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                         \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                 \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
// clang-format on

GEMMLAB_VECTOR_TYPES_(char, signed char)
GEMMLAB_VECTOR_TYPES_(uchar, unsigned char)
GEMMLAB_VECTOR_TYPES_(short, short)
GEMMLAB_VECTOR_TYPES_(ushort, unsigned short)
GEMMLAB_VECTOR_TYPES_(int, int)
GEMMLAB_VECTOR_TYPES_(uint, unsigned)
GEMMLAB_VECTOR_TYPES_(long, long)
GEMMLAB_VECTOR_TYPES_(ulong, unsigned long)
GEMMLAB_VECTOR_TYPES_(longlong, long long)
GEMMLAB_VECTOR_TYPES_(ulonglong, unsigned long long)
GEMMLAB_VECTOR_TYPES_(float, float)
GEMMLAB_VECTOR_TYPES_(double, double)
#undef GEMMLAB_VECTOR_TYPES_

// They are templates, so that the operators which a CUDA file defines for itself are preferred.
#define GEMMLAB_VECTOR_OPERATOR_(sign)                                                       \
  template <class Left, class Right>                                                         \
    requires gemmlab::cpu::VectorOperands<Left, Right>                                       \
  auto operator sign(const Left& left, const Right& right) {                                 \
    return gemmlab::cpu::by_component(left, right, [](auto a, auto b) { return a sign b; }); \
  }                                                                                          \
  template <class Left, class Right>                                                         \
    requires gemmlab::cpu::kIsVector<Left> && gemmlab::cpu::VectorOperands<Left, Right>      \
  Left& operator sign##=(Left & left, const Right & right) {                                 \
    return left = left sign right;                                                           \
  }

GEMMLAB_VECTOR_OPERATOR_(+)
GEMMLAB_VECTOR_OPERATOR_(-)
GEMMLAB_VECTOR_OPERATOR_(*)
GEMMLAB_VECTOR_OPERATOR_(/)
GEMMLAB_VECTOR_OPERATOR_(%)
GEMMLAB_VECTOR_OPERATOR_(&)
GEMMLAB_VECTOR_OPERATOR_(|)
GEMMLAB_VECTOR_OPERATOR_(^)
GEMMLAB_VECTOR_OPERATOR_(<<)
GEMMLAB_VECTOR_OPERATOR_(>>)
#undef GEMMLAB_VECTOR_OPERATOR_

template <class Vector>
  requires gemmlab::cpu::kIsVector<Vector>
Vector operator-(const Vector& vector) {
  return gemmlab::cpu::by_component(vector, 0, [](auto value, auto /*unused*/) { return -value; });
}

template <class Vector>
  requires gemmlab::cpu::kIsVector<Vector>
bool operator==(const Vector& left, const Vector& right) {
  return gemmlab::cpu::components<Vector>(left) == gemmlab::cpu::components<Vector>(right);
}

struct dim3 {
  // NOLINTBEGIN(*-explicit-constructor): these conversions are part of the language
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 sides) : x(sides.x), y(sides.y), z(sides.z) {}
  // NOLINTEND(*-explicit-constructor)
  unsigned x, y, z;
};
