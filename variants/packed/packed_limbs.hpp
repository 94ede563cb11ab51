// Feeds a packed B to the limb kernels.
#pragma once

#include <gemmlab/packed.hpp>

#include "../gemm/integer/limbs/limb_gemm.hpp"

namespace limbs {

struct PackedColumns {
  gemmlab::Packed operands;

  __device__ unsigned operator()(int column, int k) const {
    return gemmlab::unpack(operands, k, column);
  }
};

// Returns the offset that moves B's range onto the range of its signed limbs. Four bits already fit
// in one limb.
constexpr unsigned offset_for(int bits, bool is_signed) {
  if (bits == 4) return 0;
  const unsigned of_unsigned = bits == 8 ? 0x80 : 0x8080;
  return is_signed ? of_unsigned - (1U << (bits - 1)) : of_unsigned;
}

template <template <int> class Unit, int LimbsOfB>
gemmlab::Launch<gemmlab::Packed> packed_launch(const gemmlab::Shape& shape, unsigned offset) {
  return {[gemm = LimbGemm<Unit, LimbsOfB>(shape, offset)](const gemmlab::Packed& p,
                                                           hipStream_t stream) {
    gemm.launch({reinterpret_cast<const unsigned*>(p.a), p.lda, 1}, PackedColumns{p},
                {p.m,
                 p.n,
                 {.alpha = 1, .beta = 1},
                 reinterpret_cast<const unsigned*>(p.c),
                 reinterpret_cast<unsigned*>(p.d),
                 p.ldc},
                stream);
  }};
}

// The factory of packed_tensor.
template <template <int> class Unit>
gemmlab::Launch<gemmlab::Packed> make_packed_gemm(const gemmlab::Shape& shape,
                                                  const gemmlab::Params& params) {
  const unsigned offset = offset_for(params["bits"], params["signed"] != 0);
  return params["bits"] == 16 ? packed_launch<Unit, 2>(shape, offset)
                              : packed_launch<Unit, 1>(shape, offset);
}

}  // namespace limbs
