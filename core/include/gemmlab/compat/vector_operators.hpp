// HIP's operators on vector types such as float4, which CUDA and the host lack. They are templates,
// so that the operators which a CUDA file defines for itself are preferred.
#pragma once

#include <type_traits>

namespace gemmlab::vectors {

template <class V>
inline constexpr unsigned kSize = 1 + requires { V::y; } + requires { V::z; } + requires { V::w; };

// By its members, since each CUDA release has another list of such types.
template <class V>
concept Vector = std::is_aggregate_v<V> && std::is_arithmetic_v<decltype(V::x)> &&
                 sizeof(V) == kSize<V> * sizeof(V::x);

template <class Left, class Right>
concept Operands = (Vector<Left> && (std::is_same_v<Left, Right> || std::is_arithmetic_v<Right>)) ||
                   (std::is_arithmetic_v<Left> && Vector<Right>);

// Calls visit(a, b) on each pair of components. A number stands for a vector full of it.
template <Vector V, class Other, class Visit>
__host__ __device__ void for_each_pair(V& vector, const Other& other, Visit visit) {
  if constexpr (std::is_arithmetic_v<Other>) {
    V full{};
    for_each_pair(full, vector, [=](auto& place, auto /*unused*/) { place = other; });
    for_each_pair(vector, full, visit);
  } else {
    visit(vector.x, other.x);
    if constexpr (kSize<V> > 1) visit(vector.y, other.y);
    if constexpr (kSize<V> > 2) visit(vector.z, other.z);
    if constexpr (kSize<V> > 3) visit(vector.w, other.w);
  }
}

}  // namespace gemmlab::vectors

#define GEMMLAB_VECTOR_OPERATOR_(sign)                                                     \
  template <gemmlab::vectors::Vector Left, class Right>                                    \
    requires gemmlab::vectors::Operands<Left, Right>                                       \
  __host__ __device__ Left& operator sign##=(Left & left, const Right & right) {           \
    gemmlab::vectors::for_each_pair(left, right, [](auto& a, auto b) { a = a sign b; });   \
    return left;                                                                           \
  }                                                                                        \
  template <class Left, class Right>                                                       \
    requires gemmlab::vectors::Operands<Left, Right>                                       \
  __host__ __device__ auto operator sign(const Left& left, const Right& right) {           \
    std::conditional_t<std::is_arithmetic_v<Left>, Right, Left> result{};                  \
    gemmlab::vectors::for_each_pair(result, left, [](auto& a, auto b) { a = b; });         \
    gemmlab::vectors::for_each_pair(result, right, [](auto& a, auto b) { a = a sign b; }); \
    return result;                                                                         \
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

template <gemmlab::vectors::Vector V>
__host__ __device__ V operator-(V vector) {
  gemmlab::vectors::for_each_pair(vector, V(vector), [](auto& a, auto b) { a = -b; });
  return vector;
}

template <gemmlab::vectors::Vector V>
__host__ __device__ bool operator==(V left, const V& right) {
  bool are_equal = true;
  gemmlab::vectors::for_each_pair(left, right,
                                  [&](auto a, auto b) { are_equal = are_equal && a == b; });
  return are_equal;
}
