// One thread's product, blocked for its caches. A block of B is packed once and stays in L2 or L3.
// A few rows of A at a time are packed into L1, and sweep across it. So A is never stored packed,
// and threads share nothing. The packing reads either order of A and B; C is row-major.
//
// Lanes past an edge of C repeat its last row or column. Zeros there would meet an infinity in the
// other operand, and raise a floating-point exception that the product itself does not.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <gemmlab/runtime.hpp>

#include "register_tile.hpp"

namespace simd {

// Caches are indexed by physical address. Small pages are scattered, so parts of a block could
// evict each other.
template <class T>
std::shared_ptr<T> in_huge_pages(std::size_t count) {
  constexpr std::size_t kHugePage = 2 << 20;
  const std::size_t bytes = gemmlab::round_up(count * sizeof(T), kHugePage);
  void* memory = std::aligned_alloc(kHugePage, bytes);
  if (memory == nullptr) throw gemmlab::Declined("its workspace does not fit");
  madvise(memory, bytes, MADV_HUGEPAGE);  // This is only a hint, so it may fail.
  return {static_cast<T*>(memory), std::free};
}

template <class T, int Bytes>
class BlockedGemm {
 public:
  // Steps of k in a block. Its rows of A then take about half of the L1 cache.
  static constexpr int kDepth = 2048 / sizeof(T);
  // This is the pitch of A's packed rows. The extra cache line puts them in different cache sets.
  static constexpr int kPitch = kDepth + 64 / sizeof(T);
  using Tile = RegisterTile<T, Bytes, 2, kPitch>;

  // `width` is the number of columns in a block of B.
  explicit BlockedGemm(int width)
      : width_(gemmlab::round_up(width, Tile::kColumns)),
        memory_(in_huge_pages<T>(kRoomForA + std::size_t{kDepth} * width_)),
        a_rows_(memory_.get()),
        b_block_(a_rows_ + kRoomForA) {}

  void multiply(const gemmlab::LayoutGemm<T>& g) const {
    if (is_small(g)) return gemmlab::host::Instructions<Bytes>::run([&] { multiply_unpacked(g); });
    // The blocks are of equal size, so that the last is not too thin to be efficient.
    const int depth = gemmlab::ceil_div(g.k, gemmlab::ceil_div(g.k, kDepth));
    const int width =
        gemmlab::round_up(gemmlab::ceil_div(g.n, gemmlab::ceil_div(g.n, width_)), Tile::kColumns);
    for (std::int64_t column = 0; column < g.n; column += width) {
      for (std::int64_t k0 = 0; k0 < g.k; k0 += depth) {
        gemmlab::LayoutGemm<T> block = g;
        block.n = static_cast<int>(std::min<std::int64_t>(width, g.n - column));
        block.k = static_cast<int>(std::min<std::int64_t>(depth, g.k - k0));
        block.beta = k0 == 0 ? g.beta : 1;
        block.a = &g.a_at(0, k0);
        block.b = &g.b_at(k0, column);
        block.c += column;
        gemmlab::host::Instructions<Bytes>::run([&] { multiply_block(block); });
      }
    }
  }

 private:
  using Vector = typename Tile::Vector;
  static constexpr int kRoomForA = Tile::kRows * kPitch;
  static constexpr int kLine = 64 / sizeof(T);

  // This tile has only six rows, since each unpacked row needs a register for its pointer.
  using UnpackedTile = RegisterTile<T, Bytes, Bytes == 64 ? 4 : 2>;

  // A B that fits in L1 as it is does not repay its packing.
  static bool is_small(const gemmlab::LayoutGemm<T>& g) {
    return g.layout == gemmlab::GemmLayout() && g.n % UnpackedTile::kColumns == 0 &&
           1.0 * g.k * g.ldb * sizeof(T) <= 36 << 10;
  }

  // It leaves A and B to the caller.
  static gemmlab::LayoutGemm<T> tile_of(gemmlab::LayoutGemm<T> g, std::int64_t row, int rows,
                                        int column, int columns) {
    g.m = rows;
    g.n = columns;
    g.c += row * g.ldc + column;
    return g;
  }

  static void multiply_unpacked(const gemmlab::LayoutGemm<T>& g) {
    for (std::int64_t row = 0; row < g.m; row += UnpackedTile::kRows) {
      const auto rows = static_cast<int>(std::min<std::int64_t>(UnpackedTile::kRows, g.m - row));
      for (int column = 0; column < g.n; column += UnpackedTile::kColumns) {
        gemmlab::LayoutGemm<T> tile = tile_of(g, row, rows, column, UnpackedTile::kColumns);
        tile.a += row * g.lda;
        tile.b += column;
        UnpackedTile::multiply(tile);
      }
    }
  }

  static void copy(T* to, const T* from, int count) {
    int i = 0;
    for (; i + Tile::kLanes <= count; i += Tile::kLanes)
      *reinterpret_cast<Vector*>(to + i) = *reinterpret_cast<const Vector*>(from + i);
    for (; i < count; ++i) to[i] = from[i];
  }

  // Packs B into strips as wide as the tile, each with its rows one after the other.
  void pack_b(const gemmlab::LayoutGemm<T>& g) const {
    constexpr int kRowsAtOnce = 8;  // a few streams to read, and whole lines to write
    for (int first = 0; first < g.k; first += kRowsAtOnce) {
      for (int column = 0; column < g.n; column += Tile::kColumns) {
        for (int i = first; i < std::min(first + kRowsAtOnce, g.k); ++i) {
          T* to = b_block_ + column * g.k + i * Tile::kColumns;
          const T* from = g.b + i * g.ldb + column;
          if (g.n - column >= Tile::kColumns) {
            copy(to, from, Tile::kColumns);
          } else {
            std::fill(std::copy(from, from + (g.n - column), to), to + Tile::kColumns,
                      from[g.n - column - 1]);
          }
        }
      }
    }
  }

  void pack_b_from_columns(const gemmlab::LayoutGemm<T>& g) const {
    for (int column = 0; column < gemmlab::round_up(g.n, Tile::kColumns); ++column) {
      T* to = b_block_ + column / Tile::kColumns * Tile::kColumns * g.k + column % Tile::kColumns;
      const T* from = g.b + std::min(column, g.n - 1) * g.ldb;
      for (int i = 0; i < g.k; ++i) to[i * Tile::kColumns] = from[i];
    }
  }

  void pack_a(const gemmlab::LayoutGemm<T>& g, std::int64_t row, int rows) const {
    if (g.layout.a_by_columns) {
      for (int step = 0; step < g.k; ++step) {
        for (int i = 0; i < rows; ++i) a_rows_[i * kPitch + step] = g.a[step * g.lda + row + i];
      }
    } else {
      for (int i = 0; i < rows; ++i) copy(a_rows_ + i * kPitch, g.a + (row + i) * g.lda, g.k);
    }
    for (int i = rows; i < Tile::rows_multiplied(rows); ++i)
      copy(a_rows_ + i * kPitch, a_rows_ + (rows - 1) * kPitch, g.k);
  }

  void multiply_block(const gemmlab::LayoutGemm<T>& g) const {
    g.layout.b_by_columns ? pack_b_from_columns(g) : pack_b(g);
    const int strips = gemmlab::ceil_div(g.n, Tile::kColumns);
    const int lines_a_strip = gemmlab::ceil_div(g.k / kLine + 1, strips);
    for (std::int64_t row = 0; row < g.m; row += Tile::kRows) {
      const auto rows = static_cast<int>(std::min<std::int64_t>(Tile::kRows, g.m - row));
      // A column-major A needs no prefetch, as its next rows mostly share cache lines with these.
      const auto next_rows =
          g.layout.a_by_columns ? 0 : std::min<std::int64_t>(Tile::kRows, g.m - row - rows);
      pack_a(g, row, rows);
      for (int strip = 0; strip < strips; ++strip) {
        // Each tile prefetches a small part of the next rows of A.
        const int end = std::min((strip + 1) * lines_a_strip * kLine, g.k);
        for (int at = strip * lines_a_strip * kLine; at < end; at += kLine) {
          for (int i = 0; i < next_rows; ++i)
            __builtin_prefetch(g.a + (row + rows + i) * g.lda + at, 0, 2);
        }
        const int column = strip * Tile::kColumns;
        gemmlab::LayoutGemm<T> tile =
            tile_of(g, row, rows, column, std::min(Tile::kColumns, g.n - column));
        tile.a = a_rows_;
        tile.b = b_block_ + column * g.k;
        tile.ldb = Tile::kColumns;
        Tile::multiply(tile);
      }
    }
  }

  int width_;
  std::shared_ptr<T> memory_;
  T* a_rows_;
  T* b_block_;
};

}  // namespace simd
