// AMD's matrix instructions.
#pragma once

#include <hip/hip_runtime.h>

#include <array>
#include <cstdint>
#include <gemmlab/elements.hpp>

namespace gemmlab::amd {

inline constexpr int kWave = 64;

// Whether this compilation may be for an AMD GPU, or for a stand-in.
#ifdef GEMMLAB_BACKEND_CUDA_
inline constexpr bool kIsTarget = false;
#else
inline constexpr bool kIsTarget = true;
#endif

#ifdef __HIP__
using Double4 = double __attribute__((ext_vector_type(4)));
using Float4 = float __attribute__((ext_vector_type(4)));
using Int4 = int __attribute__((ext_vector_type(4)));
using Int16 = int __attribute__((ext_vector_type(16)));
template <class T>
using FourHalves =
    std::conditional_t<kIsHalf<T>, _Float16, short> __attribute__((ext_vector_type(4)));
#else
using Double4 = std::array<double, 4>;
using Float4 = std::array<float, 4>;
using Int4 = std::array<int, 4>;
using Int16 = std::array<int, 16>;
template <class T>
using FourHalves = std::array<short, 4>;
#endif

// D = A * B + C on one wave, for a 16x4 A and a 4x16 B. Lane l holds
//   A[l % 16][l / 16],  B[l / 16][l % 16],  and in element e  D[4e + l / 16][l % 16].
// The FP32 and integer instructions order the rows of D differently.
__device__ inline void mfma_f64_16x16x4(Double4& accumulator, double a, double b) {
#if defined(GEMMLAB_BACKEND_CPU_) || defined(__gfx90a__) || defined(__gfx940__) || \
    defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__)
  accumulator = __builtin_amdgcn_mfma_f64_16x16x4f64(a, b, accumulator, 0, 0, 0);
#else
  // The host pass, or a target without the instruction, where the variant's `archs` skips it.
  accumulator[0] = a * b * __builtin_nan("");
#endif
}

// D = A * B + C for signed bytes, a 32x16 A and a 16x32 B. Sums wrap. Lane l holds in byte y
//   A[l % 32][8 (l / 32) + y]  and  B[8 (l / 32) + y][l % 32],
// and in element e  D[8 (e / 4) + 4 (l / 32) + e % 4][l % 32].
__device__ inline void mfma_i32_32x32x16(Int16& accumulator, std::uint64_t a, std::uint64_t b) {
#if defined(GEMMLAB_BACKEND_CPU_) || defined(__gfx940__) || defined(__gfx941__) || \
    defined(__gfx942__) || defined(__gfx950__)
  accumulator = __builtin_amdgcn_mfma_i32_32x32x16_i8(a, b, accumulator, 0, 0, 0);
#else
  // As above. On gfx90a the built-in crashes clang 19.
  accumulator[0] = static_cast<int>(a * b);
#endif
}

// D = A * B + C for 16x16 matrices of any 16-bit type T. Lane l holds as value y
//   A[l % 16][4 (l / 16) + y]  and  B[4 (l / 16) + y][l % 16],
// and in element e  D[4 (l / 16) + e][l % 16].
template <class T>
__device__ inline void mfma_16x16x16(Float4& accumulator, std::uint64_t a, std::uint64_t b) {
#if defined(GEMMLAB_BACKEND_CPU_) || defined(__gfx90a__) || defined(__gfx940__) || \
    defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__)
  using Four = FourHalves<T>;
  const auto left = __builtin_bit_cast(Four, a);
  const auto right = __builtin_bit_cast(Four, b);
  if constexpr (kIsHalf<T>) {
    accumulator = __builtin_amdgcn_mfma_f32_16x16x16f16(left, right, accumulator, 0, 0, 0);
  } else {
    accumulator = __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(left, right, accumulator, 0, 0, 0);
  }
#else
  accumulator[0] = static_cast<float>(a * b) * __builtin_nanf("");  // as above
#endif
}

// The same for a 16x32 A and a 32x16 B of i8 or of an fnuz type, with 8 values in a lane.
template <class T, class Sums>
__device__ inline void mfma_16x16x32(Sums& accumulator, std::uint64_t a, std::uint64_t b) {
#if defined(GEMMLAB_BACKEND_CPU_) || defined(__gfx940__) || defined(__gfx941__) || \
    defined(__gfx942__) || defined(__gfx950__)
  if constexpr (std::is_same_v<T, E4m3Fnuz>) {
    accumulator = __builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8(a, b, accumulator, 0, 0, 0);
  } else if constexpr (std::is_same_v<T, E5m2Fnuz>) {
    accumulator = __builtin_amdgcn_mfma_f32_16x16x32_bf8_bf8(a, b, accumulator, 0, 0, 0);
  } else {
    static_assert(std::is_same_v<T, signed char>);
    accumulator = __builtin_amdgcn_mfma_i32_16x16x32_i8(a, b, accumulator, 0, 0, 0);
  }
#else
  accumulator[0] = static_cast<SumOf<T> >(a * b);  // as above
#endif
}

}  // namespace gemmlab::amd
