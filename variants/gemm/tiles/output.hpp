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
  // The FP64 units are shared with the matrix instructions, so no arithmetic may be wasted.
  template <class Sum, class Sums>
  __device__ void update(const gemmlab::Epilogue<Sum>& epilogue, const Sums& sums, int first) {
    epilogue.with_cheapest_form([&](auto finish) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        const auto sum = sums.pair(first + i);
        finish(sum.first, pairs[i].first);
        finish(sum.second, pairs[i].second);
      }
    });
  }

  Pair<T> pairs[Count] = {};
};

// A row-major matrix, from one corner on. `Inside` promises whole pairs, and none past an edge.
template <class T, bool Inside = false, class Sum = double>
struct Output {
  T* corner;
  std::int64_t pitch;
  int rows, columns;
  gemmlab::Epilogue<Sum> epilogue = {};

  template <class Operands>
  static constexpr Output of(const Operands& g) {
    return {reinterpret_cast<T*>(g.c), g.ldc, g.m, g.n, gemmlab::Epilogue<Sum>::of(g)};
  }
  [[nodiscard]] constexpr Output from(int row, int column) const {
    return {at(row, column), pitch, rows - row, columns - column, epilogue};
  }
  [[nodiscard]] constexpr Output<T, true, Sum> inside() const {
    return {corner, pitch, rows, columns, epilogue};
  }
  [[nodiscard]] constexpr T* at(int row, int column) const { return corner + row * pitch + column; }
  [[nodiscard]] constexpr bool has(int row, int column) const {
    return Inside || (row < rows && column < columns);
  }
  // If this holds, each pair is aligned, and is either all inside or all outside the matrix.
  [[nodiscard]] constexpr bool has_whole_pairs() const {
    return Inside || ((pitch | columns) & 1) == 0;
  }

  template <int Count, class Sums>
  [[nodiscard]] __device__ Batch<T, Count> load(const Sums& sums, int first = 0) const {
    Batch<T, Count> batch;
    if (!epilogue.reads_c()) return batch;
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
    batch.update(epilogue, sums, first);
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

// One 16-bit kernel serves a C of its own type and a *wide* one, of floats.
inline bool has_wide_c(const gemmlab::Product& product) { return product.c.type == product.sum; }

// Calls `use` with an Output of C's real type. It must be inlined, or the sums would be spilled.
template <class T, class Use>
__device__ __forceinline__ void with_output(const gemmlab::LayoutGemm<T>& g, bool is_wide,
                                            Use use) {
  is_wide ? use(Output<float, false, float>::of(g)) : use(Output<T, false, float>::of(g));
}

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
