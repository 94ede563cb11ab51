// The warps that multiply.
#pragma once

#include "bands.hpp"

namespace hopper {

// Multiplies `count` of this team's stages into `tile`.
//
// A stage is released a whole turn of the loop after its last read. By then the tensor cores have
// taken every value that was read, so TMA cannot overwrite one that is still wanted.
// Releasing at once needs a fence, which costs more; without either, a few entries in 100,000
// come out wrong from about N = 2048.
template <class Plan>
__device__ inline void multiply_stages(typename Plan::Tile& tile, typename Plan::Stages& ring,
                                       typename Plan::Stages::Place& place,
                                       const typename Plan::Reader& reader, int count) {
  if (count == 0) return;
  const void* next = &ring.wait_until_full(place);
  typename Plan::Reader::Head head;
  reader.read(head, next);
  int used = -1;
#pragma unroll 1
  for (; count > 0; --count) {
    __syncwarp();
    if (used >= 0) ring.empty[used].arrive();
    used = place.index;
    place.advance(Plan::kTeams);
    // The barrier is tested early, so that the test's latency is hidden behind the products.
    const bool has_landed = ring.full[place.index].is_past(place.parity);
    const bool must_wait = !has_landed && count > 1;
    reader.multiply(tile, next, head, [&] {
      if (__builtin_expect(__any_sync(~0U, must_wait), 0)) ring.wait_until_full(place);
      if (count > 1) next = &ring.stages[place.index];
      reader.read(head, next);
    });
  }
  __syncwarp();
  ring.empty[used].arrive();
}

// Where C has no bands, this brings its tile into L2, so that the epilogue does not wait for
// memory.
template <class Plan, class Output>
__device__ inline void prefetch_tile(const Output& c) {
  constexpr int kPerRequest = 128 / sizeof(typename Plan::Element);
#pragma unroll 1
  for (int entry = (static_cast<int>(threadIdx.x) - kProducerThreads) * kPerRequest;
       entry < Plan::kRows * Plan::kColumns; entry += kConsumerThreads * kPerRequest) {
    const int row = entry / Plan::kColumns;
    const int column = entry % Plan::kColumns;
    if (c.has(row, column)) prefetch_to_l2(c.at(row, column));
  }
}

// A consumer's place in the block.
template <class Plan>
struct Seat {
  int warp = warp_number() - kProducerWarps;
  int team = Plan::kTeams > 1 ? warp / Plan::kTeamWarps : 0;
  int in_team = warp % Plan::kTeamWarps;
  int row = in_team / Plan::Tile::kAcross * 8, column = in_team % Plan::Tile::kAcross * 8;
};

template <class Plan, class Job>
__device__ inline void consume(const Job& job, typename Plan::Shared& shared) {
  const Seat<Plan> seat;
  typename Plan::Reader reader(job.g.layout, seat.row, seat.column);
  for (int& offset : reader.a.offsets) keep_in_register(offset);
  for (int& offset : reader.b.offsets) keep_in_register(offset);

  typename Plan::Stages::Place place{seat.team};
  int skip = seat.team;  // steps before this team's next
  job.for_each_piece([&](const tiles::Piece& piece) {
    const int steps = piece.end_step - piece.first_step;
    const int count = (steps - skip + Plan::kTeams - 1) / Plan::kTeams;
    skip += count * Plan::kTeams - steps;
    const auto tile_c = [&] { return job.template tile_of_c<Plan::kFuses>(piece); };
    const auto own_c = [&] { return tile_c().from(seat.row, seat.column); };
    typename Plan::Tile tile;
    if constexpr (Plan::kTeams == 1) {
      const bool has_bands = Plan::kHasBands && job.has_bands(piece);
      if (job.epilogue().reads_c() && piece.slot < 0 && !has_bands) prefetch_tile<Plan>(tile_c());
      multiply_stages<Plan>(tile, shared.ring, place, reader, count);
      if (has_bands) {
        Bands<Plan>::update(shared, place, tile, seat.row, seat.column, own_c());
      } else if (piece.slot < 0) {
        tiles::store_sums<16>(own_c(), tile);
      } else {
        job.partials.store(piece.slot, seat.row, seat.column, own_c(), tile);
      }
    } else {
      using Share = Plan::TeamSums::Share;
      Share share{seat.team};
      const auto c = own_c();
      tiles::Batch<typename Plan::Element, Share::kPairs> old;
      if (piece.slot < 0) old = c.template load<Share::kPairs>(share);
      multiply_stages<Plan>(tile, shared.ring, place, reader, count);
      shared.team_sums[seat.in_team].put(tile, seat.team);
      sync_threads<kConsumerThreads>();
      shared.team_sums[seat.in_team].take(share);
      if (piece.slot < 0) {
        c.store(old, share);
      } else {
        job.partials.store(piece.slot, seat.row, seat.column, c, share);
      }
      sync_threads<kConsumerThreads>();
    }
  });
}

}  // namespace hopper
