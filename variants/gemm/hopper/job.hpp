// The kernel's arguments.
#pragma once

#include <cuda.h>

#include "../tiles/partial_sums.hpp"

namespace hopper {

// Says which pieces of the schedule the kernel computes: here, all of them. matmul_ozaki passes a
// type of its own, in which an earlier kernel decides.
struct EveryPiece {
  static constexpr bool kFromPreviousKernel = false;

  __device__ static int count(const tiles::Schedule& schedule) { return schedule.pieces(); }
  __device__ static tiles::Piece at(const tiles::Schedule& schedule, int index) {
    return schedule.piece(index);
  }
};

template <class T, class Pieces>
struct NativeJob {
  Pieces pieces;
  bool engine_moves_c;
  tiles::PartialSums partials;
  gemmlab::LayoutGemm<T> g;
  CUtensorMap a, b, c;

  [[nodiscard]] __device__ bool has_bands(const tiles::Piece& piece) const {
    return engine_moves_c && piece.slot < 0;
  }

  // Calls visit(piece) for this block's share.
  template <class Visit>
  __device__ void for_each_piece(Visit visit) const {
#pragma unroll 1
    for (auto index = static_cast<int>(blockIdx.x); index < pieces.count(partials.schedule);
         index += static_cast<int>(gridDim.x))
      visit(pieces.at(partials.schedule, index));
  }
};

}  // namespace hopper
