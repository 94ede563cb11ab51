// A product with no staging: each lane loads its operands from global memory straight into the
// registers that the matrix instruction reads. `Tile` is an MmaTile or an MfmaTile.
#pragma once

#include "../../tiles/lines.hpp"
#include "../../tiles/output.hpp"
#include "../../tiles/shared_sums.hpp"
#include "../../tiles/tile_order.hpp"

namespace direct {

using tiles::Pair;

// A lane's `Count` lines of one operand. Lines past the edge repeat the last one, and their sums
// are never stored.
template <class T, int Count>
class LaneLines {
 public:
  template <class LineOf>
  __device__ LaneLines(const tiles::Lines<T>& lines, int line0, LineOf line_of)
      : length_(lines.length),
        k_step_(lines.k_step()),
        has_pairs_(lines.k_is_inner && (lines.pitch | lines.length) % 2 == 0) {
#pragma unroll
    for (int i = 0; i < Count; ++i)
      starts_[i] = lines.at(line0 + min(line_of(i), lines.count - 1 - line0), 0);
  }

  // Steps k and k + 1 of each line, then the same eight steps on, and so forth.
  template <int Eights>
  __device__ void load(Pair<T> (&values)[Eights][Count], int k) const {
    if (has_pairs_) {
      fill(values, k, [&](const T* line, int step) {
        return step < length_ ? *reinterpret_cast<const Pair<T>*>(line + step) : Pair<T>{};
      });
    } else {
      fill(values, k, [&](const T* line, int step) {
        return Pair<T>{step < length_ ? line[step * k_step_] : 0,
                       step + 1 < length_ ? line[(step + 1) * k_step_] : 0};
      });
    }
  }

 private:
  template <int Eights, class Load>
  __device__ void fill(Pair<T> (&values)[Eights][Count], int k, Load load_pair) const {
#pragma unroll
    for (int eight = 0; eight < Eights; ++eight) {
#pragma unroll
      for (int i = 0; i < Count; ++i) values[eight][i] = load_pair(starts_[i], k + 8 * eight);
    }
  }

  const T* starts_[Count];
  int length_;
  std::int64_t k_step_;
  bool has_pairs_;
};

// A block's warps each take a tile of their own, or all `Sharers` of them split k for one.
// A warp asks for `Depth` values of k at once.
template <class T, class Tile, int Sharers, int Depth>
class Product {
 public:
  static constexpr int kWarps = Sharers == 1 ? 4 : Sharers;
  static constexpr int kThreads = kWarps * Tile::kLanes;

  // `kernel` does nothing but call `run`.
  static gemmlab::Launch<gemmlab::LayoutGemm<T>> launch_of(void (*kernel)(gemmlab::LayoutGemm<T>,
                                                                          tiles::TileGrid),
                                                           const gemmlab::Shape& shape) {
    if (shape.k > INT32_MAX - 2 * Depth * Sharers)
      throw gemmlab::Declined("k is too close to 2^31");
    const auto grid = tiles::TileGrid::over(shape, Tile::kRows, Tile::kColumns);
    const unsigned blocks =
        gemmlab::launchable(gemmlab::ceil_div(grid.count(), kWarps / Sharers), kThreads);
    return {[=](const gemmlab::LayoutGemm<T>& g, hipStream_t stream) {
      hipLaunchKernelGGL(kernel, blocks, kThreads, 0, stream, g, grid);
    }};
  }

  __device__ static void run(const gemmlab::LayoutGemm<T>& g, tiles::TileGrid grid) {
    const auto warp = static_cast<int>(threadIdx.x / Tile::kLanes);
    const int number =
        static_cast<int>(blockIdx.x) * (kWarps / Sharers) + (Sharers == 1 ? warp : 0);
    const int sharer = Sharers == 1 ? 0 : warp;
    if (Sharers == 1 && number >= grid.count()) return;
    const int row0 = grid.by_columns.quotient(number) * Tile::kRows;
    const int column0 = grid.by_columns.remainder(number) * Tile::kColumns;
    const LaneLines<T, Tile::kLinesOfA> a(tiles::rows_of_a(g), row0,
                                          [](int i) { return Tile::line_of_a(i); });
    const LaneLines<T, Tile::kLinesOfB> b(tiles::columns_of_b(g), column0,
                                          [](int j) { return Tile::line_of_b(j); });

    const auto c = tiles::Output<T>::of(g).from(row0, column0);
    if constexpr (Sharers == 1) {
      tiles::store_sums(c, multiply(a, b, g.k, 0));
    } else {
      // A warp's share of C is small, so its old values can be loaded before the product starts.
      using Shared = tiles::SharedSums<Tile, Sharers>;
      __shared__ Shared shared;
      typename Shared::Share share{sharer};
      const auto old = c.template load<Shared::Share::kPairs>(share);
      shared.put(multiply(a, b, g.k, sharer), sharer);
      __syncthreads();
      shared.take(share);
      c.store(old, share);
    }
  }

 private:
  __device__ static Tile multiply(const LaneLines<T, Tile::kLinesOfA>& a,
                                  const LaneLines<T, Tile::kLinesOfB>& b, int k, int sharer) {
    constexpr int kEights = Depth / 8;
    Tile tile;
#pragma unroll 1
    for (int k0 = Depth * sharer; k0 < k; k0 += Depth * Sharers) {
      Pair<T> left[kEights][Tile::kLinesOfA];
      Pair<T> right[kEights][Tile::kLinesOfB];
      a.load(left, k0 + 2 * Tile::place_in_line());
      b.load(right, k0 + 2 * Tile::place_in_line());
#pragma unroll
      for (int eight = 0; eight < kEights; ++eight) {
#pragma unroll
        for (int j = 0; j < Tile::kLinesOfB; ++j) tile.multiply(left[eight], j, right[eight][j]);
      }
    }
    return tile;
  }
};

}  // namespace direct
