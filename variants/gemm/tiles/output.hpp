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
  template <class Epilogue, class Sums>
  __device__ void update(const Epilogue& epilogue, const Sums& sums, int first) {
    epilogue.with_cheapest_form([&](auto finish) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        const auto sum = sums.pair(first + i);
        finish(sum.first, pairs[i].first);
        finish(sum.second, pairs[i].second);
      }
    });
  }

  // An entry past an edge takes the bias of the last one, and is never stored.
  template <class Output, class Sums>
  __device__ void add_bias(const Output& out, const Sums& sums, int first) {
    out.epilogue.fusion.with_bias_reader([&](auto read) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        const int row = min(sums.row(first + i), out.rows - 1), column = sums.column(first + i);
        pairs[i].first += read(row, min(column, out.columns - 1));
        pairs[i].second += read(row, min(column + 1, out.columns - 1));
      }
    });
  }

  // With no branch between them, the entries' long chains of arithmetic overlap.
  __device__ void activate(gemmlab::Activation activation) {
    using enum gemmlab::Activation;
    const auto all = [&](gemmlab::Activation known) {
#pragma unroll
      for (Pair<T>& pair : pairs)
        pair = {activated(known, pair.first), activated(known, pair.second)};
    };
    if (activation == kGelu) return all(kGelu);
    if (activation == kRelu) return all(kRelu);
    if (activation != kNone) all(activation == kSilu ? kSilu : kGeluTanh);
  }

  // The code of the activations is long, so their loop stays rolled. Registers have no index at run
  // time, so the pairs take turns in the first place.
  template <class Output, class Sums>
  __device__ void update_with_fusion(const Output& out, const Sums& sums, int first) {
    Batch<gemmlab::SumOf<T>, Count> wide;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      wide.pairs[i] = {pairs[i].first, pairs[i].second};
      out.epilogue(sums.pair(first + i).first, wide.pairs[i].first);
      out.epilogue(sums.pair(first + i).second, wide.pairs[i].second);
    }
    wide.add_bias(out, sums, first);
    const gemmlab::Activation activation = out.epilogue.fusion.activation;
#pragma unroll 1
    for (int turn = 0; turn < Count && activation != gemmlab::Activation::kNone; ++turn) {
      Batch<gemmlab::SumOf<T>, 1> one{{wide.pairs[0]}};
      one.activate(activation);
#pragma unroll
      for (int i = 1; i < Count; ++i) wide.pairs[i - 1] = wide.pairs[i];
      wide.pairs[Count - 1] = one.pairs[0];
    }
#pragma unroll
    for (int i = 0; i < Count; ++i)
      pairs[i] = {static_cast<T>(wide.pairs[i].first), static_cast<T>(wide.pairs[i].second)};
  }

  Pair<T> pairs[Count] = {};
};

// A row-major matrix, from one corner on. `Inside` promises whole pairs, and none past an edge.
template <class T, bool Inside = false, class Sum = double, class Fusion = gemmlab::NoFusion>
struct Output {
  T* corner;
  std::int64_t pitch;
  int rows, columns;
  gemmlab::Epilogue<Sum, Fusion> epilogue = {};

  template <class Operands>
  static constexpr Output of(const Operands& g) {
    return {reinterpret_cast<T*>(g.c), g.ldc, g.m, g.n, gemmlab::Epilogue<Sum, Fusion>::of(g)};
  }
  [[nodiscard]] constexpr Output from(int row, int column) const {
    return {at(row, column), pitch, rows - row, columns - column, epilogue.from(row, column)};
  }
  [[nodiscard]] constexpr Output<T, true, Sum, Fusion> inside() const {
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
    if constexpr (std::is_same_v<Fusion, gemmlab::NoFusion>) {
      batch.update(epilogue, sums, first);
    } else {
      epilogue.fusion.does_anything() ? batch.update_with_fusion(*this, sums, first)
                                      : batch.update(epilogue, sums, first);
    }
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

// The Output that has all that these operands ask for.
template <class T, class Sum = double, class Operands>
constexpr auto output_of(const Operands& g) {
  return Output<T, false, Sum, gemmlab::FusionOf<Operands>>::of(g);
}

// One product of a batch, for a kernel that is compiled with or without the bias and the
// activation. Their code slows a short plain product by a twentieth, even if it is never run.
template <bool Fuses, class T>
constexpr auto matrix_of(const gemmlab::FullGemm<T>& batch, int index) {
  return std::conditional_t<Fuses, gemmlab::Fused<gemmlab::LayoutGemm<T>>, gemmlab::LayoutGemm<T>>(
      batch.matrix(index));
}

// One 16-bit kernel serves a C of its own type and a *wide* one, of floats.
inline bool has_wide_c(const gemmlab::Product& product) { return product.c.type == product.sum; }

// Calls `use` with an Output of C's real type. It must be inlined, or the sums would be spilled.
template <class Operands, class Use>
__device__ __forceinline__ void with_output(const Operands& g, bool is_wide, Use use) {
  using T = std::remove_pointer_t<decltype(g.c)>;
  is_wide ? use(output_of<float, float>(g)) : use(output_of<T, float>(g));
}

// The operands for such a kernel. Their pointer to C has the type T, so its stride counts those.
template <class T>
gemmlab::FullGemm<T> with_either_c(const gemmlab::Product& product) {
  auto batch = gemmlab::FullGemm<T>::of(product);
  batch.stride_c *= static_cast<std::int64_t>(product.c.type.bytes() / sizeof(T));
  return batch;
}

constexpr int largest_divisor(int number, int limit) {
  while (number % limit != 0) --limit;
  return limit;
}

// `MostAtOnce` is how many old pairs the kernel has registers for.
template <int MostAtOnce = 8, class T, bool Inside, class Sum, class Fusion, class Sums>
__device__ inline void store_sums(const Output<T, Inside, Sum, Fusion>& out, const Sums& sums) {
  constexpr int kAtOnce = largest_divisor(Sums::kPairs, MostAtOnce);
#pragma unroll
  for (int first = 0; first < Sums::kPairs; first += kAtOnce)
    out.store(out.template load<kAtOnce>(sums, first), sums, first);
}

}  // namespace tiles
