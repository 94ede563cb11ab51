// The vector types of the kernel language.
#pragma once

// clang-format off
#define GEMMLAB_VECTOR_TYPES_(name, T)                                               \
  struct name##1 { T x; };                                                           \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                 \
  struct name##3 { T x, y, z; };                                                     \
  struct alignas(4 * sizeof(T) < 16 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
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

struct dim3 {
  // NOLINTBEGIN(*-explicit-constructor): these conversions are part of the language
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 sides) : x(sides.x), y(sides.y), z(sides.z) {}
  // NOLINTEND(*-explicit-constructor)
  unsigned x, y, z;
};
