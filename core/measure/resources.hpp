// What a launch's kernels take of the GPU, for the record.
#pragma once

#include <algorithm>

#include "backends/device.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace gemmlab {

GEMMLAB_JSON_FIELDS(KernelUse, symbol, block_threads, dynamic_shared_bytes, registers, shared_bytes,
                    spill_bytes, occupancy)

// Of several kernels, the one with the most registers a block is taken for the main one.
inline Json resources_of(const std::vector<KernelUse>& kernels) {
  const KernelUse& main = *std::ranges::max_element(
      kernels, {}, [](const KernelUse& use) { return use.registers * use.block_threads; });
  return {{"kernel", demangled(main.symbol)},    {"kernels", kernels.size()},
          {"block_threads", main.block_threads}, {"registers", main.registers},
          {"shared_bytes", main.shared_bytes},   {"spill_bytes", main.spill_bytes},
          {"occupancy", main.occupancy}};
}

}  // namespace gemmlab
