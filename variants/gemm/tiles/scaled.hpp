// What the tuned kernels for 8-bit operands share.
#pragma once

#include <gemmlab/gemm.hpp>

namespace tiles {

// The first is the one that tensor cores read. The others cost a copy.
inline std::vector<gemmlab::GemmLayout> layouts_of_8_bits() { return {"rcr", "rrr", "crr", "ccr"}; }

// A column-major C arrives transposed, and then B has a scale for each column in each block of k.
inline void require_blocks_of_columns(const gemmlab::Product& product) {
  if (product.scale_b.change_along_k() && product.scale_b.lines != gemmlab::Scales::kBlock)
    throw gemmlab::Declined("with block scales it needs a row-major C");
}

}  // namespace tiles
