#pragma once

#include "backends/arch.hpp"
#include "inspect/machine_code.hpp"

namespace gemmlab {

struct Occupancy {
  int blocks = 0;  // resident on one compute unit or multiprocessor
  double waves_per_simd = 0;
  int most_waves_per_simd = 0;
  std::string limited_by;
};

// For gfx90a, gfx942, gfx950, sm_80 and sm_90.
Occupancy occupancy_of(const Arch& arch, const MachineCode& code, int block_threads,
                       int dynamic_shared_bytes);

}  // namespace gemmlab
