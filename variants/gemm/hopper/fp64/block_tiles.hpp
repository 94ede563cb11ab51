// The tiles of C that the kernel is compiled for.
#pragma once

#include <algorithm>
#include <array>

#include "../../tiles/packet.hpp"

namespace hopper {

inline constexpr int kConsumerWarps = 8;

// If a warp's tile is smaller than about 32 x 32, shared memory cannot keep the tensor cores busy.
// So a small block tile is not cut finer. Instead the warps form teams, which each cover all of it
// and take the stages in turn.
struct BlockTile {
  int rows, columns;
  int warps_down, warps_across;
  bool is_for_short_batches = false;

  [[nodiscard]] constexpr int teams() const { return kConsumerWarps / (warps_down * warps_across); }
  // Only some are compiled with a bias and an activation, to save time.
  [[nodiscard]] constexpr bool can_fuse() const {
    return rows % 48 != 0 && (rows == columns || columns == 128);
  }
};

// The multiples of 48 fill the card at sizes such as 384, 768 and 1536. In a batch with a short k,
// the teams would spend a quarter of their time on adding up their sums, so 64 x 64 comes twice.
inline constexpr auto kBlockTiles = std::to_array<BlockTile>({{128, 128, 4, 2},
                                                              {96, 96, 2, 4},
                                                              {128, 64, 4, 2},
                                                              {64, 128, 2, 4},
                                                              {32, 128, 2, 4},
                                                              {128, 16, 8, 1},
                                                              {96, 48, 2, 2},
                                                              {64, 64, 2, 2},
                                                              {64, 64, 2, 4, true},
                                                              {64, 32, 2, 1},
                                                              {32, 48, 1, 2},
                                                              {32, 32, 1, 2},
                                                              {32, 16, 1, 1}});

constexpr BlockTile block_tile(int rows, int columns, int teams) {
  return *std::ranges::find_if(kBlockTiles, [&](BlockTile tile) {
    return tile.rows == rows && tile.columns == columns && tile.teams() == teams;
  });
}

template <class T>
bool tma_can_move_c(const gemmlab::Shape& shape) {
  return shape.ldc % tiles::Packet<T>::kSize == 0 && shape.n % tiles::Packet<T>::kSize == 0;
}

}  // namespace hopper
