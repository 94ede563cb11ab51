// A warp's 16 rows of sums. The tensor cores are idle while it applies a bias and an activation to
// them, so that takes as few instructions as it can.
#pragma once

#include "../../tiles/output.hpp"
#include "instruction.hpp"

namespace wgmma {

inline constexpr int kWarpRows = 16;

// With h = x / 2, each of gelu, gelu_tanh and silu is h + h tanh(y), where y is an odd polynomial
// of h. For gelu it is a fit that is right to 3e-5.
struct Bend {
  float linear, cubic, quintic;

  __device__ static Bend of(gemmlab::Activation activation) {
    using enum gemmlab::Activation;
    if (activation == kGelu) return {1.59501577F, 0.296045168F, -0.0112485372F};
    return activation == kGeluTanh ? Bend{1.59576912F, 0.285419265F, 0} : Bend{1, 0, 0};
  }

  __device__ float operator()(float half) const {
    constexpr float kFlatFrom = 3.5F;  // The fit turns back further out.
    const float square = fminf(half * half, kFlatFrom * kFlatFrom);
    return half + half * fast_tanh(half * (linear + square * (cubic + square * quintic)));
  }
};

template <int Columns>
struct WarpSums {
  static constexpr int kPairs = Columns / 4, kRowPartner = 0;
  __device__ static int row(int index) { return index % 2 * 8 + lane() / 4; }
  __device__ static int column(int index) { return index / 2 * 8 + lane() % 4 * 2; }
  [[nodiscard]] __device__ tiles::Pair<float> pair(int index) const {
    return {values[2 * index], values[2 * index + 1]};
  }

  // Applies the whole epilogue in place. The warp's corner is at this row and column of C.
  template <class Operands>
  __device__ __forceinline__ void finish(const Operands& g, bool has_wide_c, int row0,
                                         int column0) {
    using enum gemmlab::Activation;
    const auto c = tiles::output_of<float, float>(g).from(row0, column0);
    const auto& fusion = c.epilogue.fusion;
    // Each lane loads a few values of a bias for the columns, and shuffles hand them round.
    float of_columns[Columns / 32] = {}, of_rows[2] = {};
    fusion.with_bias_reader([&](auto read) {
      if (fusion.column_step == 0) {
        for (int i = 0; i < 2; ++i) of_rows[i] = read(min(row(i), c.rows - 1), 0);
        return;
      }
#pragma unroll
      for (int i = 0; i < Columns / 32; ++i)
        of_columns[i] = read(0, min(32 * i + lane(), c.columns - 1));
    });
    float alpha = g.alpha;
    if (fusion.row_step != 0 || c.epilogue.reads_c()) {
      for_each([&](float& value, int i) { value = alpha * value + of_rows[i / 2 % 2]; });
      alpha = 1;
    }
    if (c.epilogue.reads_c()) {
      const auto add_old = [&](const auto* matrix) {
        const auto* corner = matrix + row0 * g.ldc + column0;
        for_each([&](float& value, int i) {
          value += g.beta * corner[min(row(i / 2), c.rows - 1) * g.ldc +
                                   min(column(i / 2) + i % 2, c.columns - 1)];
        });
      };
      has_wide_c ? add_old(reinterpret_cast<const float*>(g.c)) : add_old(g.c);
    }
    const bool bends = fusion.activation != kNone && fusion.activation != kRelu;
    const float share = bends ? 0.5F : 1;
#pragma unroll
    for (int i = 0; i < Columns / 2;
         i += i % 2 == 0 ? 1 : 3) {  // Values i and i + 2 share a column.
      const float bias = __shfl_sync(~0U, share * of_columns[i / 16], (column(i / 2) + i % 2) % 32);
      values[i] = share * alpha * values[i] + bias;
      values[i + 2] = share * alpha * values[i + 2] + bias;
    }
    if (bends) {
      for_each([bend = Bend::of(fusion.activation)](float& value, int) { value = bend(value); });
    } else if (fusion.activation == kRelu) {
      for_each([](float& value, int) { value = activated(kRelu, value); });
    }
  }

  float values[Columns / 2];

 private:
  __device__ static int lane() { return static_cast<int>(threadIdx.x % 32); }

  template <class Visit>
  __device__ __forceinline__ void for_each(Visit visit) {
#pragma unroll
    for (int i = 0; i < Columns / 2; ++i) visit(values[i], i);
  }
};

}  // namespace wgmma
