// C passes through the ring too. After a tile's last step come a few stages that each hold a band
// of its rows. TMA brings the old values, the consumers update them in shared memory,
// and TMA takes them away while the next tile is being multiplied.
#pragma once

#include "block_plan.hpp"
#include "job.hpp"

namespace hopper {

// A band is cut into boxes of 16 columns, swizzled like the squares of an operand.
template <class Plan>
struct Bands {
  using T = Plan::Element;
  using Tile = Plan::Tile;
  using Place = Plan::Stages::Place;
  static constexpr int kSide = tiles::Square<T>::kSide;
  static constexpr int kRows = Plan::kBandRows;
  static constexpr int kCount = Plan::kRows / kRows;
  static constexpr int kBoxes = Plan::kColumns / kSide;
  static constexpr int kBoxBytes = kRows * kSide * sizeof(T);

  // A producer calls this to load a band's old values, which are needed only if the epilogue reads
  // C.
  template <class Job>
  __device__ static void fetch(const Job& job, const tiles::Piece& tile, int band, void* stage,
                               Barrier& landed) {
    if (!job.epilogue().reads_c()) return landed.arrive();
    landed.arrive_expecting(kBoxes * kBoxBytes);
    for_each_box(tile, band, stage,
                 [&](void* box, Corner at) { copy_box(box, job.c, at, landed); });
  }

  // A consumer calls this to put its results into the bands. Its first entry is at `row` and
  // `column` of the tile, and `c` starts there.
  template <class Output>
  __device__ static void update(Plan::Shared& shared, Place& place, const Tile& tile, int row,
                                int column, const Output& c) {
    Place written = place;
    constexpr int kPairs = Tile::kPairs / kCount;
    const int own = byte_of(row + Tile::row(0), column + Tile::column(0));
    // The lane's offset and the pair's offset come from different bits of the row and column. So
    // each can be swizzled alone, and an XOR joins them.
    const auto pair = [&](Place band, int i) -> tiles::Pair<T>& {
      const int other = byte_of(Tile::row(i) - Tile::row(0), Tile::column(i) - Tile::column(0));
      auto* stage = reinterpret_cast<char*>(&shared.ring.stages[band.index]);
      return *reinterpret_cast<tiles::Pair<T>*>(stage + (own ^ other));
    };
#pragma unroll
    for (int band = 0; band < kCount; ++band, place.advance()) {
      shared.ring.wait_until_full(place);
      tiles::Batch<T, kPairs> batch;
      if (c.epilogue.reads_c()) {
#pragma unroll
        for (int i = 0; i < kPairs; ++i) batch.pairs[i] = pair(place, i);
      }
      batch.update(c.epilogue, tile, band * kPairs);
#pragma unroll
      for (int i = 0; i < kPairs; ++i) pair(place, i) = batch.pairs[i];
    }
    // In shared memory the pairs have an index, so one copy of the activations' code serves all.
    if constexpr (Plan::kFuses) {
      constexpr int kAtOnce = tiles::largest_divisor(kPairs, 4);
      Place band = written;
#pragma unroll 1
      for (int first = 0; first < Tile::kPairs; first += kAtOnce) {
        tiles::Batch<T, kAtOnce> batch;
#pragma unroll
        for (int i = 0; i < kAtOnce; ++i) batch.pairs[i] = pair(band, first % kPairs + i);
        batch.add_bias(c, tile, first);
        batch.activate(c.epilogue.fusion.activation);
#pragma unroll
        for (int i = 0; i < kAtOnce; ++i) pair(band, first % kPairs + i) = batch.pairs[i];
        if ((first + kAtOnce) % kPairs == 0) band.advance();
      }
    }
    publish_to_tma();
    __syncwarp();
#pragma unroll
    for (int band = 0; band < kCount; ++band, written.advance())
      shared.updated[written.index].arrive();
  }

  // One thread runs this. It stores each band, and then releases the stage on behalf of the
  // consumers.
  template <class Job>
  __device__ static void store_all(const Job& job, Plan::Shared& shared) {
    Place place;
    unsigned parities = 0;  // a bit for each stage, which flips only when that has held a band
    job.for_each_piece([&](const tiles::Piece& piece) {
      place.advance((piece.end_step - piece.first_step) % Plan::kStages);
      if (!job.has_bands(piece)) return;
#pragma unroll 1
      for (int band = 0; band < kCount; ++band, place.advance()) {
        shared.updated[place.index].wait_past(parities >> place.index & 1);
        parities ^= 1U << place.index;
        for_each_box(piece, band, &shared.ring.stages[place.index],
                     [&](void* box, Corner at) { store_box(job.c, at, box); });
        wait_until_boxes_are_read();
        shared.ring.empty[place.index].arrive(Plan::kTeamThreads);
      }
    });
  }

 private:
  __device__ static int byte_of(int row, int column) {
    return column / kSide * kBoxBytes + tiles::Square<T>::byte_of(row, column % kSide);
  }

  template <class Visit>
  __device__ static void for_each_box(const tiles::Piece& tile, int band, void* stage,
                                      Visit visit) {
#pragma unroll 1
    for (int i = 0; i < kBoxes; ++i) {
      visit(static_cast<char*>(stage) + i * kBoxBytes,
            Corner{tile.matrix, tile.place.row * Plan::kRows + band * kRows,
                   tile.place.column * Plan::kColumns + i * kSide});
    }
  }
};

}  // namespace hopper
