// The sums of tiles that were cut along k. A second kernel adds them in a fixed order, so results
// repeat.
#pragma once

#include <bit>

#include "output.hpp"
#include "schedule.hpp"

namespace tiles {

inline constexpr int kAddingThreads = 128;

// One row-major tile for each of the schedule's slots.
template <class Sum>
struct PartialSums {
  static constexpr int kPartsAtOnce = 64 / sizeof(Sum);  // that a thread loads together

  Schedule schedule;
  Sum* slots;

  [[nodiscard]] __host__ __device__ int tile_entries() const {
    return schedule.tile_rows * schedule.tile_columns;
  }

  [[nodiscard]] __device__ Sum* slot(int index) const {
    return slots + static_cast<std::size_t>(index) * tile_entries();
  }

  // `c` starts at the warp's corner, which is at `row` and `column` of the tile. Entries past its
  // edges are neither written here nor read later.
  template <class T, class Fusion, class Sums>
  __device__ void store(int index, int row, int column, const Output<T, false, Sum, Fusion>& c,
                        const Sums& sums) const {
    const int pitch = schedule.tile_columns;
    Sum* corner = slot(index) + row * pitch + column;
#pragma unroll
    for (int i = 0; i < Sums::kPairs; ++i) {
      const bool exists = c.has(sums.row(i), sums.column(i));
      gemmlab::store_two_if(exists, corner + sums.row(i) * pitch + sums.column(i),
                            sums.pair(i).first, sums.pair(i).second);
    }
  }

  template <class T, class Fusion>
  [[nodiscard]] __device__ Output<T, false, Sum, Fusion> corner_of(
      const Output<T, false, Sum, Fusion>& c, TilePlace place) const {
    return c.from(place.row * schedule.tile_rows, place.column * schedule.tile_columns);
  }

  // The second kernel's launch. Several threads share each sum of many parts, so that all the
  // loads can be in flight together.
  [[nodiscard]] dim3 block() const {
    const unsigned sharers =
        std::min(16U, std::bit_ceil(gemmlab::ceil_div<unsigned>(schedule.parts, kPartsAtOnce)));
    return {kAddingThreads / sharers, sharers};
  }
  [[nodiscard]] dim3 grid() const {
    return {tile_entries() / 2 / block().x, static_cast<unsigned>(schedule.cut_tiles())};
  }
};

// Owns the workspace that the partial sums need.
template <class Sum>
struct PartialSumsOwner {
  // `fewest_slots` leaves room for another schedule with the same tiles.
  explicit PartialSumsOwner(const Schedule& schedule, int fewest_slots = 0)
      : partials{schedule, nullptr},
        bytes(sizeof(Sum) * std::max(schedule.slots(), fewest_slots) * partials.tile_entries()),
        memory(gemmlab::workspace<Sum>(bytes / sizeof(Sum))) {
    partials.slots = memory.get();
  }

  PartialSums<Sum> partials;
  std::size_t bytes;
  std::shared_ptr<Sum> memory;
};

// One pair of sums, in the form that output.hpp takes.
template <class Sum>
struct OnePair {
  static constexpr int kPairs = 1, kRowPartner = 0;
  [[nodiscard]] __device__ int row(int /*index*/) const { return at_row; }
  [[nodiscard]] __device__ int column(int /*index*/) const { return at_column; }
  [[nodiscard]] __device__ Pair<Sum> pair(int /*index*/) const { return sum; }

  int at_row, at_column;
  Pair<Sum> sum = {};
};

// The second kernel's body. It adds up one of the tiles that were cut. threadIdx.x picks a pair of
// its entries, and threadIdx.y some parts. It calls `before_reading` once it has found its place.
template <class T, class Sum, class Fusion, class Action>
__device__ inline void add_partial_sums(const PartialSums<Sum>& partials, const Piece& tile,
                                        const Output<T, false, Sum, Fusion>& c,
                                        Action before_reading) {
  constexpr int kPartsAtOnce = PartialSums<Sum>::kPartsAtOnce;
  __shared__ Pair<Sum> shares[kAddingThreads];
  const Schedule& schedule = partials.schedule;
  const int entry = 2 * static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const Output<T, false, Sum, Fusion> out = partials.corner_of(c, tile.place);
  OnePair<Sum> own{entry / schedule.tile_columns, entry % schedule.tile_columns};
  const int parts = out.has(own.at_row, own.at_column) ? schedule.parts : 0;
  const auto old = out.template load<1>(own);
  before_reading();

  const auto sharers = static_cast<int>(blockDim.y);
#pragma unroll 1
  for (auto first = static_cast<int>(threadIdx.y); first < parts; first += kPartsAtOnce * sharers) {
    Pair<Sum> terms[kPartsAtOnce] = {};
#pragma unroll
    for (int i = 0; i < kPartsAtOnce; ++i) {
      const int part = first + i * sharers;
      if (part < parts)
        terms[i] = *reinterpret_cast<const Pair<Sum>*>(
            partials.slot(part * schedule.cut_tiles() + tile.slot) + entry);
    }
#pragma unroll
    for (const Pair<Sum>& term : terms) own.sum.add(term);
  }
  shares[threadIdx.y * blockDim.x + threadIdx.x] = own.sum;
  __syncthreads();
  if (threadIdx.y != 0) return;
  for (unsigned other = 1; other < blockDim.y; ++other)
    own.sum.add(shares[other * blockDim.x + threadIdx.x]);
  out.store(old, own);
}

// The tile of a block of the second kernel.
__device__ inline Piece tile_to_add(const Schedule& schedule) {
  return schedule.cut_tile(static_cast<int>(blockIdx.y));
}

}  // namespace tiles
