// What one thread fetches from global memory for each tile of k, for either order of A and of B.
//
// Rows of A and columns of B past the edge repeat the last ones. Their sums are never stored, and
// the main loop is spared every test. `fetch_last` takes the last tile of k, which starts at `k0`
// and may be ragged. Each `fetch_next` takes one of the others.
#pragma once

#include "mfma_tile.hpp"

namespace tiles {

// Four steps of k for each of a lane's rows. Row-major, those are two 16-byte loads, which on AMD
// need no alignment. Column-major, 16 lanes read neighbouring values.
template <int Rows, bool ByColumns>
struct FetcherOfA {
  using Lanes = MfmaTile<Rows, 32>;

  __device__ static std::int64_t k_step(const gemmlab::LayoutGemm<double>& g) {
    return ByColumns ? g.lda : 1;
  }

  __device__ FetcherOfA(const gemmlab::LayoutGemm<double>& g, int row0) {
#pragma unroll
    for (int i = 0; i < Rows / 16; ++i) {
      next[i] = g.a + min(row0 + 16 * i + Lanes::lane_index(), g.m - 1) * (ByColumns ? 1 : g.lda) +
                4 * Lanes::lane_group() * k_step(g);
    }
  }

  __device__ void fetch_last(const gemmlab::LayoutGemm<double>& g, int k0) {
#pragma unroll
    for (int i = 0; i < Rows / 4; ++i) {
      const int step = k0 + i % 4;
      values.at[i / 4][i % 4 / 2].at[i % 2] =
          4 * Lanes::lane_group() < g.k - step ? next[i / 4][step * k_step(g)] : 0;
    }
  }

  __device__ void fetch_next(const gemmlab::LayoutGemm<double>& g) {
#pragma unroll
    for (int i = 0; i < Rows / 16; ++i) {
      values.at[i][0] = {next[i][0], next[i][k_step(g)]};
      values.at[i][1] = {next[i][2 * k_step(g)], next[i][3 * k_step(g)]};
      next[i] += kMfmaDepth * k_step(g);
    }
  }

  const double* next[Rows / 16];
  MfmaRowsOfA<Rows> values;
};

// A few steps of k for one pair of columns. Neighbouring threads take neighbouring pairs, so that
// their stores to LDS are free of conflicts.
template <int Columns, int Threads, bool ByColumns>
struct FetcherOfB {
  using Share = TileShare<double, kMfmaDepth, Columns, Threads>;
  static constexpr int kPackets = Share::kPackets;

  // Column-major, a thread's steps are adjacent, so that they load together.
  __device__ static int step(int i) {
    return ByColumns ? Share::row(0) * kPackets + i : Share::row(i);
  }
  __device__ static std::int64_t k_step(const gemmlab::LayoutGemm<double>& g) {
    return ByColumns ? 1 : g.ldb;
  }

  __device__ FetcherOfB(const gemmlab::LayoutGemm<double>& g, int column0)
      : column(min(column0 + Share::column(), (g.n - 1) / 2 * 2)),
        next(g.b + step(0) * k_step(g) + column * (ByColumns ? g.ldb : 1)) {}

  // Returns the distance from the first value of a pair to the second. With a row-major B and an
  // odd n, the last pair reads one value from the next row. That is harmless, as its column is
  // never stored.
  [[nodiscard]] __device__ std::int64_t second(const gemmlab::LayoutGemm<double>& g) const {
    return !ByColumns ? 1 : column + 1 < g.n ? g.ldb : 0;
  }

  __device__ void fetch_last(const gemmlab::LayoutGemm<double>& g, int k0) {
#pragma unroll
    for (int i = 0; i < kPackets; ++i) {
      const double* from = next + (k0 + step(i) - step(0)) * k_step(g);
      const bool exists = step(i) < g.k - k0;
      packets[i] = {exists ? from[0] : 0, exists && column + 1 < g.n ? from[second(g)] : 0};
    }
  }

  __device__ void fetch_next(const gemmlab::LayoutGemm<double>& g) {
#pragma unroll
    for (Packet<double>& packet : packets) {
      packet = {next[0], next[second(g)]};
      next += ByColumns ? 1 : Share::kRowsPerPass * g.ldb;
    }
    if constexpr (ByColumns) next += kMfmaDepth - kPackets;
  }

  __device__ void publish(MfmaTileOfB<Columns>& b_tile) const {
#pragma unroll
    for (int i = 0; i < kPackets; ++i) b_tile[step(i)][Share::column() / 2] = packets[i];
    __syncthreads();
  }

  int column;
  const double* next;
  Packet<double> packets[kPackets];
};

}  // namespace tiles
