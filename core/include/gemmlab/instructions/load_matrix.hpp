// NVIDIA's ldmatrix, and the same lane for lane on the cpu backend.
#pragma once

#include <hip/hip_runtime.h>

#ifdef GEMMLAB_BACKEND_CPU_
#include <gemmlab/compat/cpu/fragments.hpp>
#endif

namespace gemmlab::nvidia {

// Loads four 8x8 matrices of 16-bit values from shared memory. Lane l gives the address of row
// l % 8 of matrix l / 8, which is 16 aligned bytes. With g = l / 4 and t = l % 4, its register i
// gets entries (g, 2t) and (g, 2t + 1) of matrix i, or of that matrix's transpose.
template <bool Transposed = false>
__device__ inline void load_matrices(unsigned (&registers)[4], [[maybe_unused]] const void* row) {
#if defined(GEMMLAB_BACKEND_CPU_)
  const cpu::Chunk<16> own = *static_cast<const cpu::Chunk<16>*>(row);
  const cpu::Meeting warp = cpu::meet(own, cpu::lanes_of_warp());
  const int lane = warp.lane % cpu::kWarpLanes;
  for (int i = 0; i < 4; ++i) {
    const auto entry = [&](int g, int column) -> unsigned {
      const int giver = warp.lane - lane + 8 * i + (Transposed ? column : g);
      return (&warp.at<std::uint16_t>(giver))[Transposed ? g : column];
    };
    registers[i] = entry(lane / 4, lane % 4 * 2) | entry(lane / 4, lane % 4 * 2 + 1) << 16;
  }
#elif __CUDA_ARCH__ >= 750
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(row));
  if constexpr (Transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(registers[0]), "=r"(registers[1]), "=r"(registers[2]), "=r"(registers[3])
                 : "r"(address));
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(registers[0]), "=r"(registers[1]), "=r"(registers[2]), "=r"(registers[3])
                 : "r"(address));
  }
#else
  // The host pass, or a target without the instruction, where the variant's `archs` skips it.
  for (unsigned& bits : registers) bits = ~0U;
#endif
}

}  // namespace gemmlab::nvidia
