// The ways in which the 16-bit and 8-bit kernels can cut a product.
#pragma once

#include <array>

#include "../../tiles/schedule.hpp"

namespace wgmma {

inline constexpr int kDepth = 64;      // values of k in one slice
inline constexpr int kGroupRows = 64;  // of one warpgroup

struct BlockTile {
  int rows, columns;

  // Returns the slices in one stage. The smallest tile takes two, as its barriers would cost more
  // than one slice's products.
  [[nodiscard]] constexpr int slices() const { return rows * columns <= 64 * 32 ? 2 : 1; }
  // Only some are compiled with a bias and an activation, to save time.
  [[nodiscard]] constexpr bool can_fuse() const { return rows == columns || columns == 256; }
};

inline constexpr auto kBlockTiles = std::to_array<BlockTile>(
    {{128, 256}, {128, 192}, {128, 128}, {128, 64}, {64, 128}, {64, 64}, {64, 32}});

// Two neighbouring blocks can form a cluster. Each then fetches half of one operand for both, which
// spares L2.
enum class Shares : std::uint8_t { kNothing, kA, kB };

// Two 8-bit values take as much room and time as one of 16 bits, so they are cut in the same ways.
inline gemmlab::LayoutShape in_16_bit_units(const gemmlab::Product& product) {
  gemmlab::LayoutShape shape = product.shape();
  if (!product.a.type.is_8_bit()) return shape;
  shape.k = gemmlab::ceil_div(shape.k, 2);
  shape.lda /= 2;
  shape.ldb /= 2;
  return shape;
}

struct Tiling {
  std::size_t choice = 0;  // in kBlockTiles
  Shares shares = Shares::kNothing;
  int parts = 1;  // along k, for the tiles that would leave the card idle

  [[nodiscard]] BlockTile tile() const { return kBlockTiles.at(choice); }
  [[nodiscard]] int cluster_blocks() const { return shares == Shares::kNothing ? 1 : 2; }

  // In this schedule a tile is the work of a whole cluster, and `clusters` of them run at once.
  [[nodiscard]] tiles::Schedule schedule(const gemmlab::Shape& shape, int matrices,
                                         int clusters) const {
    return tiles::Schedule::over(shape, matrices, tile().rows * (shares == Shares::kB ? 2 : 1),
                                 tile().columns * (shares == Shares::kA ? 2 : 1), clusters, parts,
                                 kDepth * tile().slices());
  }
};

}  // namespace wgmma
