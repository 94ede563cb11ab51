// The arguments of the 8-bit kernel.
#pragma once

#include "../half/block.hpp"

namespace wgmma {

struct ScaledJob {
  using Operand = gemmlab::E4m3;  // only its size matters to TMA

  // One kernel serves all these types, since most of its code is the same for them.
  gemmlab::ElementType of_operands, of_c;
  bool has_runs_of_scales;  // Those of A lie in aligned runs, which TMA can move.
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
            product.scale_a.change_along_k() && product.scale_a.line_stride == 1 &&
                product.scale_a.block_stride % 4 == 0 &&
                reinterpret_cast<std::uintptr_t>(product.scale_a.start) % 16 == 0,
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
};

}  // namespace wgmma
