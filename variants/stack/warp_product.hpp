// One warp's part of a block of C, in registers, and the loads that feed it.
#pragma once

#include <gemmlab/stack.hpp>

#include "units.hpp"

namespace stacks {

template <class T, class Unit, class Size>
class WarpProduct {
 public:
  // A warp holds at most 32 x 32 sums. Several share a larger block.
  static constexpr int kRowParts = gemmlab::ceil_div(Size::kM, 32);
  static constexpr int kColumnParts = gemmlab::ceil_div(Size::kN, 32);
  static constexpr int kParts = kRowParts * kColumnParts;
  static constexpr int kRowTiles = gemmlab::ceil_div(Size::kM, kRowParts* Unit::kRows);
  static constexpr int kColumnTiles = gemmlab::ceil_div(Size::kN, kColumnParts* Unit::kColumns);
  static constexpr int kSteps = gemmlab::ceil_div(Size::kK, Unit::kDepth);

  // A lane's values for one step along k.
  struct Operands {
    T a[kRowTiles], b[kColumnTiles];
  };

  __device__ WarpProduct(const gemmlab::Stack<T>& stack, int part)
      : stack_(stack),
        corner_{part % kRowParts * kRowTiles * Unit::kRows,
                part / kRowParts * kColumnTiles * Unit::kColumns} {}

  // Past an edge of the blocks, and for an entry of zeros, it gives zeros.
  __device__ void load(Operands& into, const gemmlab::StackEntry& entry, int step) const {
    const int l = step * Unit::kDepth + Unit::step(lane());
    const bool exists = entry.c != 0 && l < Size::kK;
    const int row = corner_.row + Unit::of_operands(lane()).row;
    const int column = corner_.column + Unit::of_operands(lane()).column;
    const T* a = stack_.a + entry.a + (l * Size::kM + row - 1);
    const T* b = stack_.b + entry.b + (l * Size::kN + column - 1);
#pragma unroll
    for (int i = 0; i < kRowTiles; ++i)
      into.a[i] = exists && row + i * Unit::kRows < Size::kM ? a[i * Unit::kRows] : T(0);
#pragma unroll
    for (int j = 0; j < kColumnTiles; ++j)
      into.b[j] = exists && column + j * Unit::kColumns < Size::kN ? b[j * Unit::kColumns] : T(0);
  }

  __device__ void multiply(const Operands& operands) {
#pragma unroll
    for (int i = 0; i < kRowTiles; ++i) {
#pragma unroll
      for (int j = 0; j < kColumnTiles; ++j)
        Unit::multiply(sums_[i][j], operands.a[i], operands.b[j]);
    }
  }

  // Adds the sums to the block of C at `offset`, and starts again from zero.
  __device__ void flush(int offset) {
    T* c = stack_.c + offset - 1;
#pragma unroll
    for (int tile = 0; tile < kRowTiles * kColumnTiles; ++tile) {
      const int i = tile % kRowTiles;
      const int j = tile / kRowTiles;
#pragma unroll
      for (int e = 0; e < Unit::kSums; ++e) {
        const int row = corner_.row + i * Unit::kRows + Unit::of_sum(lane(), e).row;
        const int column = corner_.column + j * Unit::kColumns + Unit::of_sum(lane(), e).column;
        if (row < Size::kM && column < Size::kN)
          atomicAdd(&c[column * Size::kM + row], static_cast<T>(sums_[i][j][e]));
        sums_[i][j][e] = 0;
      }
    }
  }

 private:
  __device__ static int lane() { return static_cast<int>(threadIdx.x % Unit::kLanes); }

  const gemmlab::Stack<T>& stack_;
  Place corner_;
  typename Unit::Sums sums_[kRowTiles][kColumnTiles] = {};
};

}  // namespace stacks
