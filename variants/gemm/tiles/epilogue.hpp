// Writes a lane's sums to C.
//
// `Sums` holds kPairs pairs of neighbouring entries. It gives each by pair(i), and its place by
// row(i) and column(i), which is even. If kRowPartner is not 0, the lane whose number differs in
// that bit has the same columns, in the row that differs in that bit.
#pragma once

#include <gemmlab/instructions/wide_store.hpp>

#include "packet.hpp"

namespace tiles {

// Holds `Count` pairs of C in registers. All the old values are loaded before any is used, so the
// thread waits for memory only once.
template <class T, int Count>
struct Batch {
  // The FP64 units are shared with the matrix instructions, so the arithmetic is skipped for beta =
  // 0 and alpha = 1.
  template <class Sum, class Sums>
  __device__ void update(Sum alpha, Sum beta, const Sums& sums, int first) {
    if (beta != 0) {
      set(sums, first, [&](Sum sum, Sum old) { return alpha * sum + beta * old; });
    } else if (alpha != 1) {
      set(sums, first, [&](Sum sum, T /*old*/) { return alpha * sum; });
    } else {
      set(sums, first, [](Sum sum, T /*old*/) { return sum; });
    }
  }

  Pair<T> pairs[Count] = {};

 private:
  template <class Sums, class Result>
  __device__ void set(const Sums& sums, int first, Result result) {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const auto sum = sums.pair(first + i);
      pairs[i] = {static_cast<T>(result(sum.first, pairs[i].first)),
                  static_cast<T>(result(sum.second, pairs[i].second))};
    }
  }
};

// A row-major matrix, from one corner on. `Inside` promises whole pairs, and none past an edge.
template <class T, bool Inside = false, class Sum = double>
struct Output {
  T* corner;
  std::int64_t pitch;
  int rows, columns;
  Sum alpha = 1, beta = 0;

  static constexpr Output of(const gemmlab::LayoutGemm<T>& g) {
    return {g.c, g.ldc, g.m, g.n, g.alpha, g.beta};
  }

  [[nodiscard]] constexpr Output from(int row, int column) const {
    return {at(row, column), pitch, rows - row, columns - column, alpha, beta};
  }
  [[nodiscard]] constexpr Output<T, true, Sum> inside() const {
    return {corner, pitch, rows, columns, alpha, beta};
  }
  [[nodiscard]] constexpr T* at(int row, int column) const { return corner + row * pitch + column; }
  [[nodiscard]] constexpr bool has(int row, int column) const {
    return Inside || (row < rows && column < columns);
  }
  // If this holds, each pair is aligned, and is either all inside or all outside the matrix.
  [[nodiscard]] constexpr bool has_whole_pairs() const {
    return Inside || ((pitch | columns) & 1) == 0;
  }

  // At beta = 0, C may hold anything, so it is not read.
  template <int Count, class Sums>
  [[nodiscard]] __device__ Batch<T, Count> load(const Sums& sums, int first = 0) const {
    Batch<T, Count> batch;
    if (beta == 0) return batch;
    if (has_whole_pairs()) {
      for_each(batch, sums, first, [&](Pair<T>& pair, int row, int column) {
        if (has(row, column)) pair = *reinterpret_cast<const Pair<T>*>(at(row, column));
      });
    } else {
      for_each(batch, sums, first, [&](Pair<T>& pair, int row, int column) {
        if (has(row, column)) pair.first = *at(row, column);
        if (has(row, column + 1)) pair.second = *at(row, column + 1);
      });
    }
    return batch;
  }

  template <int Count, class Sums>
  __device__ void store(Batch<T, Count> batch, const Sums& sums, int first = 0) const {
    batch.update(alpha, beta, sums, first);
    if (has_whole_pairs()) {
      for_each(batch, sums, first, [&](Pair<T> pair, int row, int column) {
        gemmlab::store_two_if(has(row, column), at(row, column), pair.first, pair.second);
      });
    } else if constexpr (Sums::kRowPartner != 0) {
      // Single values from every other column would write each 32-byte sector twice, in halves. So
      // partners trade: one stores the first values of both rows, and the other the second.
      constexpr int kBit = Sums::kRowPartner;
      const bool second = (threadIdx.x & kBit) != 0;
      for_each(batch, sums, first, [&](Pair<T> pair, int row, int column) {
        const T traded = __shfl_xor(second ? pair.first : pair.second, kBit);
        column += second ? 1 : 0;
        if (has(row & ~kBit, column)) *at(row & ~kBit, column) = second ? traded : pair.first;
        if (has(row | kBit, column)) *at(row | kBit, column) = second ? pair.second : traded;
      });
    } else {
      for_each(batch, sums, first, [&](Pair<T> pair, int row, int column) {
        if (has(row, column)) *at(row, column) = pair.first;
        if (has(row, column + 1)) *at(row, column + 1) = pair.second;
      });
    }
  }

 private:
  template <int Count, class Sums, class Visit>
  __device__ static void for_each(Batch<T, Count>& batch, const Sums& sums, int first,
                                  Visit visit) {
#pragma unroll
    for (int i = 0; i < Count; ++i)
      visit(batch.pairs[i], sums.row(first + i), sums.column(first + i));
  }
};

constexpr int largest_divisor(int number, int limit) {
  while (number % limit != 0) --limit;
  return limit;
}

// `MostAtOnce` is how many old pairs the kernel has registers for.
template <int MostAtOnce = 8, class T, bool Inside, class Sum, class Sums>
__device__ inline void store_sums(const Output<T, Inside, Sum>& out, const Sums& sums) {
  constexpr int kAtOnce = largest_divisor(Sums::kPairs, MostAtOnce);
#pragma unroll
  for (int first = 0; first < Sums::kPairs; first += kAtOnce)
    out.store(out.template load<kAtOnce>(sums, first), sums, first);
}

}  // namespace tiles
