// The warps that multiply.
#pragma once

#include "layout.hpp"

namespace hopper {

// Multiplies `count` of this team's stages into `tile`.
//
// A stage is released a whole turn of the loop after its last read. By then the tensor cores have
// taken every value that was read, so the copy engine cannot overwrite one that is still wanted.
// Releasing at once needs a fence, which costs more; without either, a few entries in 100,000
// come out wrong from about N = 2048.
template <class L>
__device__ inline void multiply_stages(typename L::Tile& tile, typename L::Stages& ring,
                                       typename L::Stages::Place& place,
                                       const typename L::Tile::Offsets& offsets, int count) {
  if (count == 0) return;
  const bool releases = threadIdx.x % 32 < L::kReleasingLanes;
  const void* next = &ring.wait_until_full(place);
  typename L::Tile::Head head;
  head.load(next, offsets, 0);
  int used = -1;
#pragma unroll 1
  for (; count > 0; --count) {
    __syncwarp();
    if (releases && used >= 0) ring.empty[used].arrive();
    used = place.index;
    place.advance(L::kTeams);
    tile.multiply(next, offsets, head, [&] {
      if (count > 1) next = &ring.wait_until_full(place);
      head.load(next, offsets, 0);
    });
  }
  __syncwarp();
  if (releases) ring.empty[used].arrive();
}

template <class L>
__device__ inline double* partials_of(const NativeJob& job, const Piece& piece, int row,
                                      int column) {
  return job
      .partials[((static_cast<std::size_t>(piece.slot) * L::kRows + row) * L::kColumns + column) /
                2]
      .at;
}

template <class L>
__device__ inline void store_own_sums(const NativeJob& job, const Piece& piece,
                                      const typename L::Tile& tile, int warp_row, int warp_column) {
  if (piece.slot < 0) {
    tiles::store_tile(job.g, tile, piece.place.row * L::kRows + warp_row,
                      piece.place.column * L::kColumns + warp_column);
    return;
  }
  double* corner = partials_of<L>(job, piece, warp_row, warp_column);
  tile.for_each_pair([&](int row, int column, double first, double second) {
    gemmlab::store_two(corner + row * L::kColumns + column, first, second);
  });
}

// All teams' sums go through shared memory, and all threads add and store them.
template <class L>
__device__ inline void store_team_sums(const NativeJob& job, const Piece& piece,
                                       const typename L::Tile& tile, Pair* team_sums, int corner) {
  constexpr int kThreads = 32 * kConsumerWarps;
  tile.for_each_pair([&](int row, int column, double first, double second) {
    team_sums[corner + row * L::kSumPitch + column / 2] = {first, second};
  });
  sync_threads<kThreads>();
#pragma unroll 4
  for (int first = 0; first < L::kRows * L::kColumns / 2; first += kThreads) {
    const auto pair = static_cast<int>(first + threadIdx.x % kThreads);
    const int row = pair / (L::kColumns / 2);
    const int column = pair % (L::kColumns / 2) * 2;
    Pair sum = team_sums[row * L::kSumPitch + column / 2];
#pragma unroll
    for (int team = 1; team < L::kTeams; ++team)
      sum = sum + team_sums[(team * L::kRows + row) * L::kSumPitch + column / 2];
    if (piece.slot < 0) {
      tiles::store_pair(job.g, piece.place.row * L::kRows + row,
                        piece.place.column * L::kColumns + column, sum.at[0], sum.at[1]);
    } else {
      gemmlab::store_two(partials_of<L>(job, piece, row, column), sum.at[0], sum.at[1]);
    }
  }
  sync_threads<kThreads>();
}

template <class L>
__device__ inline void consume(const NativeJob& job, typename L::Shared& shared) {
  const int warp = static_cast<int>(threadIdx.x / 32) - kProducerWarps;
  const int team = L::kTeams > 1 ? warp / L::kTeamWarps : 0;
  const int warp_row = warp % L::kTeamWarps / L::kWarpsAcross * L::kWarpRows;
  const int warp_column = warp % L::kWarpsAcross * L::kWarpColumns;
  auto offsets = L::Tile::Offsets::in(shared.ring.stages, warp_row, warp_column);
  for (int half = 0; half < 2; ++half) {
    for (int* offset : {&offsets.rows[half], &offsets.panels[half][0], &offsets.panels[half][1]})
      keep_in_register(*offset);
  }

  typename L::Stages::Place place{team};
  int skip = team;  // steps before this team's next
  // Never true. It brings the epilogue's arguments into the constant cache while the first stage
  // is still on its way.
  if (job.g.ldc < job.g.n || job.g.c == nullptr) __trap();
  for_each_piece(job.schedule, [&](const Piece& piece) {
    const int steps = piece.end_step - piece.first_step;
    const int count = (steps - skip + L::kTeams - 1) / L::kTeams;
    skip += count * L::kTeams - steps;
    typename L::Tile tile;
    multiply_stages<L>(tile, shared.ring, place, offsets, count);
    if constexpr (L::kTeams == 1) {
      store_own_sums<L>(job, piece, tile, warp_row, warp_column);
    } else {
      store_team_sums<L>(job, piece, tile, shared.team_sums,
                         (team * L::kRows + warp_row) * L::kSumPitch + warp_column / 2);
    }
  });
}

}  // namespace hopper
