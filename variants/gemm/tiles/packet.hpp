// Sixteen bytes of one row: the widest load that a thread can make.
#pragma once

#include <gemmlab/gemm.hpp>

namespace tiles {

template <class T>
struct alignas(16) Packet {
  static constexpr int kSize = 16 / sizeof(T);
  T at[kSize];
};

template <class T>
struct alignas(2 * sizeof(T)) Pair {
  T first, second;

  __device__ void add(const Pair& other) {
    first += other.first;
    second += other.second;
  }
};

// Whether every row of A and B starts on a 16-byte boundary.
template <class T>
bool rows_are_aligned(const gemmlab::Shape& shape) {
  return shape.lda % Packet<T>::kSize == 0 && shape.ldb % Packet<T>::kSize == 0;
}

// Reads a packet of which only the first `present` elements exist. The rest become zeros.
template <bool Aligned, class T>
__device__ inline Packet<T> load_packet(const T* from, int present) {
  if (Aligned && present >= Packet<T>::kSize) return *reinterpret_cast<const Packet<T>*>(from);
  Packet<T> packet;
#pragma unroll
  for (int i = 0; i < Packet<T>::kSize; ++i) packet.at[i] = i < present ? from[i] : T(0);
  return packet;
}

// The part of a Rows x Columns tile that one of a block's threads carries from global memory to
// shared memory. Neighbouring threads take neighbouring packets, so that their loads coalesce.
template <class T, int Rows, int Columns, int Threads>
struct TileShare {
  static constexpr int kPacketsPerRow = Columns / Packet<T>::kSize;
  static constexpr int kRowsPerPass = Threads / kPacketsPerRow;
  static constexpr int kPackets = Rows / kRowsPerPass;
  static_assert(kPacketsPerRow * kRowsPerPass == Threads && kPackets * kRowsPerPass == Rows,
                "the tile must split evenly among the threads");

  __device__ static int row(int i) {
    return static_cast<int>(threadIdx.x) / kPacketsPerRow + i * kRowsPerPass;
  }
  __device__ static int column() {
    return static_cast<int>(threadIdx.x) % kPacketsPerRow * Packet<T>::kSize;
  }

  // `rows` and `columns` say how much of the matrix lies beyond the tile's corner.
  template <bool Aligned>
  __device__ void fetch(const T* corner, std::int64_t pitch, int rows, int columns) {
#pragma unroll
    for (int i = 0; i < kPackets; ++i) {
      packets[i] = load_packet<Aligned>(corner + row(i) * pitch + column(),
                                        row(i) < rows ? columns - column() : 0);
    }
  }

  // Prepares `fetch_next`, which reads tiles that are whole along k and so need no bounds tests.
  // Rows and packets past an edge repeat the last ones, and their sums are never stored. A packet
  // that straddles an edge takes values from the padding or the next row, so the matrix's last row
  // must be read with `fetch`.
  __device__ void aim(const T* corner, std::int64_t pitch, int rows, int columns) {
    const int last_packet = (columns - 1) / Packet<T>::kSize * Packet<T>::kSize;
#pragma unroll
    for (int i = 0; i < kPackets; ++i)
      next[i] = corner + min(row(i), rows - 1) * pitch + min(column(), last_packet);
    present = columns - min(column(), last_packet);
  }

  template <bool Aligned>
  __device__ void fetch_next(std::int64_t step) {
#pragma unroll
    for (int i = 0; i < kPackets; ++i) {
      packets[i] = load_packet<Aligned>(next[i], Aligned ? Packet<T>::kSize : present);
      next[i] += step;
    }
  }

  Packet<T> packets[kPackets];
  const T* next[kPackets];
  int present;
};

}  // namespace tiles
