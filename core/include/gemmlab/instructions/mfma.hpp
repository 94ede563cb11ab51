// AMD's FP64 matrix instruction, and the same thing lane for lane on the cpu backend.
#pragma once

#include <hip/hip_runtime.h>

#include <array>

namespace gemmlab::amd {

inline constexpr int kWave = 64;

#ifdef __HIP__
using Double4 = double __attribute__((ext_vector_type(4)));
#else
using Double4 = std::array<double, 4>;
#endif

// D = A * B + C on one wave, for a 16x4 A and a 4x16 B. Lane l holds
//   A[l % 16][l / 16],  B[l / 16][l % 16],  and in element e  D[4e + l / 16][l % 16].
// The FP32 and integer instructions order the rows of D differently.
__device__ inline void mfma_f64_16x16x4(Double4& accumulator, double a, double b) {
#if defined(GEMMLAB_BACKEND_CPU_)
  const cpu::Meeting wave = cpu::meet(double2{a, b});
  for (int element = 0; element < 4; ++element) {
    const int row = 4 * element + wave.lane / 16;
    const int column = wave.lane % 16;
    for (int step = 0; step < 4; ++step) {
      accumulator[element] +=
          wave.from<double2>(row + 16 * step).x * wave.from<double2>(column + 16 * step).y;
    }
  }
#elif defined(__gfx90a__) || defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || \
    defined(__gfx950__)
  accumulator = __builtin_amdgcn_mfma_f64_16x16x4f64(a, b, accumulator, 0, 0, 0);
#else
  // The host pass, or a target without the instruction, where the variant's `archs` skips it.
  accumulator[0] = a * b * __builtin_nan("");
#endif
}

}  // namespace gemmlab::amd

#ifdef GEMMLAB_BACKEND_CPU_
// For files that call the compiler's built-in directly, with a vector type of their own.
#define __builtin_amdgcn_mfma_f64_16x16x4f64(a, b, c, cbsz, abid, blgp)         \
  ({                                                                            \
    auto result_ = (c);                                                         \
    gemmlab::amd::Double4 sum_{result_[0], result_[1], result_[2], result_[3]}; \
    gemmlab::amd::mfma_f64_16x16x4(sum_, (a), (b));                             \
    for (int e_ = 0; e_ < 4; ++e_) result_[e_] = sum_[e_];                      \
    result_;                                                                    \
  })
#endif
