// The functions that CUDA and HIP have for their complex types, under either's prefix.
#pragma once

#include <hip/hip_runtime.h>

#include <cmath>

// `f` is the suffix of a function for floats.
#define GEMMLAB_COMPLEX_FUNCTIONS_(prefix, f, Name, Pair, T)                                    \
  using prefix##Name##Complex = Pair;                                                           \
  __host__ __device__ inline Pair make_##prefix##Name##Complex(T real, T imag) {                \
    return make_##Pair(real, imag);                                                             \
  }                                                                                             \
  __host__ __device__ inline T prefix##Creal##f(Pair z) { return z.x; }                         \
  __host__ __device__ inline T prefix##Cimag##f(Pair z) { return z.y; }                         \
  __host__ __device__ inline T prefix##Csqabs##f(Pair z) { return z.x * z.x + z.y * z.y; }      \
  __host__ __device__ inline T prefix##Cabs##f(Pair z) { return hypot##f(z.x, z.y); }           \
  __host__ __device__ inline Pair prefix##Conj##f(Pair z) { return make_##Pair(z.x, -z.y); }    \
  __host__ __device__ inline Pair prefix##Cadd##f(Pair a, Pair b) {                             \
    return make_##Pair(a.x + b.x, a.y + b.y);                                                   \
  }                                                                                             \
  __host__ __device__ inline Pair prefix##Csub##f(Pair a, Pair b) {                             \
    return make_##Pair(a.x - b.x, a.y - b.y);                                                   \
  }                                                                                             \
  __host__ __device__ inline Pair prefix##Cmul##f(Pair a, Pair b) {                             \
    return make_##Pair(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                           \
  }                                                                                             \
  __host__ __device__ inline Pair prefix##Cfma##f(Pair a, Pair b, Pair c) {                     \
    return prefix##Cadd##f(prefix##Cmul##f(a, b), c);                                           \
  }                                                                                             \
  __host__ __device__ inline Pair prefix##Cdiv##f(Pair a, Pair b) {                             \
    const T size = fmax##f(fabs##f(b.x), fabs##f(b.y)); /* so that the squares stay in range */ \
    const Pair small = make_##Pair(b.x / size, -b.y / size), top = prefix##Cmul##f(a, small);   \
    const T bottom = prefix##Csqabs##f(small) * size;                                           \
    return make_##Pair(top.x / bottom, top.y / bottom);                                         \
  }

#define GEMMLAB_COMPLEX_NAMES_(prefix)                                               \
  GEMMLAB_COMPLEX_FUNCTIONS_(prefix, f, Float, float2, float)                        \
  GEMMLAB_COMPLEX_FUNCTIONS_(prefix, , Double, double2, double)                      \
  using prefix##Complex = float2;                                                    \
  __host__ __device__ inline float2 make_##prefix##Complex(float real, float imag) { \
    return make_float2(real, imag);                                                  \
  }                                                                                  \
  __host__ __device__ inline double2 prefix##ComplexFloatToDouble(float2 z) {        \
    return make_double2(z.x, z.y);                                                   \
  }                                                                                  \
  __host__ __device__ inline float2 prefix##ComplexDoubleToFloat(double2 z) {        \
    return make_float2(static_cast<float>(z.x), static_cast<float>(z.y));            \
  }
