// NVIDIA's ldmatrix.
#pragma once

#include <gemmlab/instructions/ptx.hpp>

namespace gemmlab::nvidia {

// Loads four 8x8 matrices of 16-bit values from shared memory. Lane l gives the address of row
// l % 8 of matrix l / 8, which is 16 aligned bytes. With g = l / 4 and t = l % 4, its register i
// gets entries (g, 2t) and (g, 2t + 1) of matrix i, or of that matrix's transpose.
template <bool Transposed = false>
__device__ inline void load_matrices(unsigned (&registers)[4], [[maybe_unused]] const void* row) {
#if GEMMLAB_HAS_PTX_(750)
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(row));
  if constexpr (Transposed) {
    GEMMLAB_PTX_("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];",
                 (GEMMLAB_OUT_("=r", registers[0]), GEMMLAB_OUT_("=r", registers[1]),
                  GEMMLAB_OUT_("=r", registers[2]), GEMMLAB_OUT_("=r", registers[3])),
                 (GEMMLAB_IN_("r", address)));
  } else {
    GEMMLAB_PTX_("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];",
                 (GEMMLAB_OUT_("=r", registers[0]), GEMMLAB_OUT_("=r", registers[1]),
                  GEMMLAB_OUT_("=r", registers[2]), GEMMLAB_OUT_("=r", registers[3])),
                 (GEMMLAB_IN_("r", address)));
  }
#else
  // The host pass, or a target without the instruction, where the variant's `archs` skips it.
  for (unsigned& bits : registers) bits = ~0U;
#endif
}

}  // namespace gemmlab::nvidia
