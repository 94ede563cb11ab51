// The arguments of the 8-bit kernel, and how the block scales reach each stage.
#pragma once

#include "../half/block.hpp"

namespace wgmma {

struct ScaledJob {
  using Operand = gemmlab::E4m3;  // only its size matters to the copy engine

  // One kernel serves all these types, since most of its code is the same for them.
  gemmlab::ElementType of_operands, of_c;
  gemmlab::Scales scale_a, scale_b;
  gemmlab::Epilogue<unsigned> of_integers;
  Job<gemmlab::BFloat16> common;

  template <class T>
  static ScaledJob of(const Job<T>& job, const gemmlab::Product& product) {
    const auto whole = [&](double scalar) {
      return product.sum.is_integer() ? static_cast<unsigned>(static_cast<int>(scalar)) : 0;
    };
    return {product.a.type,
            product.c.type,
            product.scale_a,
            product.scale_b,
            {whole(product.alpha), whole(product.beta)},
            std::bit_cast<Job<gemmlab::BFloat16>>(job)};
  }

  template <class T>
  [[nodiscard]] __device__ static bool is(gemmlab::ElementType type) {
    constexpr auto kType = gemmlab::ElementType::of<T>();
    return type == kType;
  }

  [[nodiscard]] __device__ bool has_block_scales() const { return scale_a.change_along_k(); }

  // Each lane of a warp copies a few, so they may lie in any order and need no alignment. Those
  // past an edge repeat the last one.
  template <int Slices, int Rows>
  __device__ void fetch_scales(StageScales<Slices, Rows>& to, int row, int column, int step,
                               hopper::Barrier& landed) const {
    const int lane = static_cast<int>(threadIdx.x % 32);
    const auto copy = [](float& place, const float* from) {
      gemmlab::nvidia::copy_async<sizeof place>(&place, from, sizeof place);
    };
#pragma unroll
    for (int slice = 0; slice < Slices; ++slice) {
      const int k0 = min((step * Slices + slice) * kLineBytes, common.g.k - 1);
#pragma unroll
      for (int i = lane; i < Rows + lane; i += 32)
        copy(to.of_rows[slice][i], scale_a.place_of(min(row + i, common.g.m - 1), k0));
      if (lane < kScaledGroups)
        copy(to.of_columns[slice][lane],
             scale_b.place_of(min(column + lane * kGroupColumns, common.g.n - 1), k0));
    }
    landed.arrive_after_copies();
  }
};

}  // namespace wgmma
