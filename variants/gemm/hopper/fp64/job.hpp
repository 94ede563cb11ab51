// The kernel's arguments.
#pragma once

#include <cuda.h>

#include "../../tiles/partial_sums.hpp"
#include "../skeleton.hpp"

namespace hopper {

// Says which tiles the kernel computes: here, all of them. matmul_ozaki passes a type of its own,
// in which an earlier kernel decides.
struct EveryPiece {
  static constexpr bool kFromPreviousKernel = false;

  __device__ static const tiles::Schedule& schedule(const tiles::Schedule& of_all) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it is a kernel's argument
    return of_all;
  }
  __device__ static tiles::TilePlace place(tiles::TilePlace in_grid) { return in_grid; }
};

template <class T, class Pieces>
struct NativeJob {
  Pieces pieces;
  bool tma_moves_c;
  tiles::PartialSums<double> partials;
  gemmlab::FullGemm<T> g;
  CUtensorMap a, b, c;

  [[nodiscard]] __device__ auto epilogue() const {
    return gemmlab::EpilogueOf<gemmlab::FullGemm<T>, double>::of(g);
  }

  template <bool Fuses>
  [[nodiscard]] __device__ auto tile_of_c(const tiles::Piece& piece) const {
    return partials.corner_of(tiles::output_of<T>(tiles::matrix_of<Fuses>(g, piece.matrix)),
                              piece.place);
  }
  [[nodiscard]] __device__ bool has_bands(const tiles::Piece& piece) const {
    return tma_moves_c && piece.slot < 0;
  }

  // Calls visit(piece) for this block's share.
  template <class Visit>
  __device__ void for_each_piece(Visit visit) const {
    const tiles::Schedule& schedule = pieces.schedule(partials.schedule);
    Cluster().for_own_share([&] { return schedule.pieces(); },
                            [&](int index) {
                              tiles::Piece piece = schedule.piece(index);
                              piece.place = pieces.place(piece.place);
                              visit(piece);
                            });
  }
};

}  // namespace hopper
