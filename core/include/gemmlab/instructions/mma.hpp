// NVIDIA's tensor-core instructions, and the same lane for lane on the cpu backend.
// Below, g = lane / 4 and t = lane % 4.
#pragma once

#include <hip/hip_runtime.h>

#include <gemmlab/elements.hpp>

#ifdef GEMMLAB_BACKEND_CPU_
#include <gemmlab/compat/cpu/fragments.hpp>
#endif

namespace gemmlab::nvidia {

inline constexpr int kWarp = 32;

// Whether this compilation may be for an NVIDIA GPU, or for a stand-in.
#ifdef __HIP__
inline constexpr bool kIsTarget = false;
#else
inline constexpr bool kIsTarget = true;
#endif

// D += A * B for an 8x4 A and a 4x8 B. A lane holds A(g, t), B(t, g), D(g, 2t) and D(g, 2t + 1).
__device__ inline void mma_f64_8x8x4(double& d0, double& d1, double a, double b) {
#if defined(GEMMLAB_BACKEND_CPU_)
  const cpu::Meeting warp = cpu::meet(double2{a, b});
  const int g = warp.lane / 4;
  const int t = warp.lane % 4;
  for (int step = 0; step < 4; ++step) {
    const double left = warp.from<double2>(4 * g + step).x;
    d0 += left * warp.from<double2>(8 * t + step).y;
    d1 += left * warp.from<double2>(8 * t + 4 + step).y;
  }
#elif __CUDA_ARCH__ >= 800
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
               : "+d"(d0), "+d"(d1)
               : "d"(a), "d"(b));
#else
  // The host pass, or a target without the instruction, where the variant's `archs` skips it.
  d0 = d1 = a * b * nan("");
#endif
}

// D += A * B for a 16x8 A and an 8x8 B. Register i of a lane holds
//   A(g + 8 (i % 2), t + 4 (i / 2)),  B(t + 4i, g)  and  D(g + 8 (i / 2), 2t + i % 2).
// On Hopper it has twice the rate of the 8x8x4 form.
__device__ inline void mma_f64_16x8x8(double (&d)[4], const double (&a)[4], const double (&b)[2]) {
#if defined(GEMMLAB_BACKEND_CPU_)
  struct Operands {
    double a[4], b[2];
  };
  const cpu::Meeting warp = cpu::meet(Operands{{a[0], a[1], a[2], a[3]}, {b[0], b[1]}});
  for (int i = 0; i < 4; ++i) {
    const int column = 2 * (warp.lane % 4) + i % 2;
    for (int step = 0; step < 8; ++step) {
      d[i] += warp.from<Operands>(warp.lane / 4 * 4 + step % 4).a[i / 2 + 2 * (step / 4)] *
              warp.from<Operands>(4 * column + step % 4).b[step / 4];
    }
  }
#elif __CUDA_ARCH__ >= 900
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
  mma_f64_8x8x4(d[0], d[1], a[0], b[0]);
  mma_f64_8x8x4(d[2], d[3], a[1], b[0]);
  mma_f64_8x8x4(d[0], d[1], a[2], b[1]);
  mma_f64_8x8x4(d[2], d[3], a[3], b[1]);
#endif
}

// D += A * B for a 16x16 A and a 16x8 B of any 16-bit type T. A register holds two neighbours along
// k, and register i of a lane starts at
//   A(g + 8 (i % 2), 2t + 8 (i / 2)),  B(2t + 8i, g)  and  D(g + 8 (i / 2), 2t + i % 2).
template <class T>
__device__ inline void mma_16x8x16(float (&d)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
#if defined(GEMMLAB_BACKEND_CPU_)
  cpu::multiply_fragments<16, 8, 16>(d, std::bit_cast<std::array<OwnType<T>, 8>>(a).data(),
                                     std::bit_cast<std::array<OwnType<T>, 4>>(b).data());
#elif __CUDA_ARCH__ >= 800
#define GEMMLAB_MMA_(type)                                                  \
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type       \
               ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])             \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
  if constexpr (kIsHalf<T>) GEMMLAB_MMA_("f16");
  if constexpr (!kIsHalf<T>) GEMMLAB_MMA_("bf16");
#undef GEMMLAB_MMA_
#else
  d[0] = static_cast<float>(a[0] * b[0]) * nanf("");  // as for mma_f64_8x8x4
#endif
}

}  // namespace gemmlab::nvidia
