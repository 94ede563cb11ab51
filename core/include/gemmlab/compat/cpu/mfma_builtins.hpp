// AMD's 16-bit matrix built-ins, lane for lane.
#pragma once

#include <array>
#include <gemmlab/float16.hpp>

#include "wave.hpp"

namespace gemmlab::cpu {

// D = A * B + C for a Side x Side D. With q = l / Side, lane l
// holds  A[l % Side][4q + y]  and  B[4q + y][l % Side]  as value y, and in element e
// D[256 / Side * (e / 4) + 4q + e % 4][l % Side].
template <int Side, class Element, class Values, class Sums>
Sums mfma(Values a, Values b, Sums sums) {
  constexpr int kValues = 4, kGroups = 64 / Side;
  static_assert(sizeof a == kValues * sizeof(Element) && sizeof sums == Side * Side / 16,
                "these vectors do not have the sizes that the instruction takes");
  struct Operands {
    float a[kValues], b[kValues];
  } own;
  for (int y = 0; y < kValues; ++y) {
    own.a[y] = std::bit_cast<std::array<Element, kValues>>(a)[y];
    own.b[y] = std::bit_cast<std::array<Element, kValues>>(b)[y];
  }
  const Meeting wave = meet(own);
  for (int group = 0; group < kGroups; ++group) {
    const float* right = wave.at<Operands>(group * Side + wave.lane % Side).b;
    for (int e = 0; e < Side / kGroups; ++e) {
      const int row = 4 * kGroups * (e / 4) + 4 * (wave.lane / Side) + e % 4;
      sums[e] = add_products<kValues>(sums[e], wave.at<Operands>(group * Side + row).a, right);
    }
  }
  return sums;
}

// The build fails if a call of this remains after optimisation.
[[gnu::error("the cpu backend needs cbsz, abid and blgp to be 0")]] void refuse_mfma_modifiers();

}  // namespace gemmlab::cpu

// The last three arguments make lanes share their operands.
#define GEMMLAB_MFMA_(name, Side, Element)                                                \
  template <class Values, class Sums>                                                     \
  [[gnu::always_inline]] inline Sums name(Values a, Values b, Sums c, int cbsz, int abid, \
                                          int blgp) {                                     \
    if ((cbsz | abid | blgp) != 0) gemmlab::cpu::refuse_mfma_modifiers();                 \
    return gemmlab::cpu::mfma<Side, Element>(a, b, c);                                    \
  }
GEMMLAB_MFMA_(__builtin_amdgcn_mfma_f32_16x16x16f16, 16, gemmlab::Half)
GEMMLAB_MFMA_(__builtin_amdgcn_mfma_f32_32x32x8f16, 32, gemmlab::Half)
GEMMLAB_MFMA_(__builtin_amdgcn_mfma_f32_16x16x16bf16_1k, 16, gemmlab::BFloat16)
GEMMLAB_MFMA_(__builtin_amdgcn_mfma_f32_32x32x8bf16_1k, 32, gemmlab::BFloat16)
#undef GEMMLAB_MFMA_
