// NVIDIA's tensor-core instructions.
// Below, g = lane / 4 and t = lane % 4.
#pragma once

#include <gemmlab/instructions/ptx.hpp>

#include <gemmlab/elements.hpp>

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
#if GEMMLAB_HAS_PTX_(800)
  GEMMLAB_PTX_("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};",
               (GEMMLAB_OUT_("+d", d0), GEMMLAB_OUT_("+d", d1)),
               (GEMMLAB_IN_("d", a), GEMMLAB_IN_("d", b)));
#else
  // The host pass, or a target without the instruction, where the variant's `archs` skips it.
  d0 = d1 = a * b * nan("");
#endif
}

// D += A * B for a 16x8 A and an 8x8 B. Register i of a lane holds
//   A(g + 8 (i % 2), t + 4 (i / 2)),  B(t + 4i, g)  and  D(g + 8 (i / 2), 2t + i % 2).
// On Hopper it has twice the rate of the 8x8x4 form.
__device__ inline void mma_f64_16x8x8(double (&d)[4], const double (&a)[4], const double (&b)[2]) {
#if GEMMLAB_HAS_PTX_(900)
  GEMMLAB_PTX_(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};",
      (GEMMLAB_OUT_("+d", d[0]), GEMMLAB_OUT_("+d", d[1]), GEMMLAB_OUT_("+d", d[2]),
       GEMMLAB_OUT_("+d", d[3])),
      (GEMMLAB_IN_("d", a[0]), GEMMLAB_IN_("d", a[1]), GEMMLAB_IN_("d", a[2]),
       GEMMLAB_IN_("d", a[3]), GEMMLAB_IN_("d", b[0]), GEMMLAB_IN_("d", b[1])));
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
#if GEMMLAB_HAS_PTX_(800)
#define GEMMLAB_MMA_(type)                                                                    \
  GEMMLAB_PTX_("mma.sync.aligned.m16n8k16.row.col.f32." type "." type                         \
               ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};",                  \
               (GEMMLAB_OUT_("+f", d[0]), GEMMLAB_OUT_("+f", d[1]), GEMMLAB_OUT_("+f", d[2]), \
                GEMMLAB_OUT_("+f", d[3])),                                                    \
               (GEMMLAB_IN_("r", a[0]), GEMMLAB_IN_("r", a[1]), GEMMLAB_IN_("r", a[2]),       \
                GEMMLAB_IN_("r", a[3]), GEMMLAB_IN_("r", b[0]), GEMMLAB_IN_("r", b[1])))
  if constexpr (kIsHalf<T>) GEMMLAB_MMA_("f16");
  if constexpr (!kIsHalf<T>) GEMMLAB_MMA_("bf16");
#undef GEMMLAB_MMA_
#else
  d[0] = static_cast<float>(a[0] * b[0]) * nanf("");  // as for mma_f64_8x8x4
#endif
}

}  // namespace gemmlab::nvidia
