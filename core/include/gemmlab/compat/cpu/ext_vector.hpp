// Stands in for clang's ext_vector_type, which g++ lacks. compile/rewrite.cpp writes its uses.
#pragma once

#include <algorithm>
#include <bit>
#include <gemmlab/float16.hpp>

// g++ has this type from version 13 on, and on Arm.
#if !defined(__clang__) && !defined(__BFLT16_MAX__) && !defined(__aarch64__)
using __bf16 = gemmlab::BFloat16;
#endif

#if !defined(__clang__) && !defined(__aarch64__)
using __fp16 = gemmlab::Half;
#endif

namespace gemmlab::cpu {

template <class T, int Size>
struct ExtVectorEntries {
  T x, y, z, w, rest[Size - 4];
};
template <class T, int Size>
  requires(Size == 3 || Size == 4)
struct ExtVectorEntries<T, Size> {
  T x, y, z, w;
};
template <class T>
struct ExtVectorEntries<T, 2> {
  T x, y;
};

template <class T, int Size>
struct alignas(std::min<std::size_t>(16, std::bit_ceil(Size * sizeof(T)))) ExtVector
    : ExtVectorEntries<T, Size> {
  ExtVector() = default;
  // One value fills the vector.
  template <class... Values>
    requires(sizeof...(Values) <= Size && (std::is_convertible_v<Values, T> && ...))
  ExtVector(Values... values) {  // NOLINT(*-explicit-constructor)
    const T given[Size] = {static_cast<T>(values)...};
    for (int i = 0; i < Size; ++i) (*this)[i] = given[sizeof...(Values) == 1 ? 0 : i];
  }

  T& operator[](int i) { return reinterpret_cast<T*>(this)[i]; }
  const T& operator[](int i) const { return reinterpret_cast<const T*>(this)[i]; }

#define GEMMLAB_EXT_OPERATOR_(sign)                                       \
  ExtVector& operator sign##=(const ExtVector & other) {                  \
    for (int i = 0; i < Size; ++i) (*this)[i] sign## = other[i];          \
    return *this;                                                         \
  }                                                                       \
  friend ExtVector operator sign(ExtVector one, const ExtVector& other) { \
    return one sign## = other;                                            \
  }
  GEMMLAB_EXT_OPERATOR_(+)
  GEMMLAB_EXT_OPERATOR_(-)
  GEMMLAB_EXT_OPERATOR_(*)
  GEMMLAB_EXT_OPERATOR_(/)
#undef GEMMLAB_EXT_OPERATOR_
};

}  // namespace gemmlab::cpu
