// What the steps share: the moduli, the guard's findings, and where everything lies.
#pragma once

#include "../hopper/early_launch.hpp"
#include "../hopper/instructions.hpp"
#include "../tiles/byte_block.hpp"
#include "../tiles/lines.hpp"
#include "../tiles/tile_order.hpp"
#include "guard.hpp"
#include "moduli.hpp"
#include "rule.hpp"

namespace ozaki {

inline constexpr int kBlockSide = tiles::ByteBlock::kSide;

// Every block that holds a part of a line adds to the line's tally.
struct alignas(16) LineTally {
  static constexpr int kOneBlock = 1 << 20;

  double squared_norm;
  int blocks_and_nonzeros;  // kOneBlock for each block, and 1 for each value
  int small_values;
};

// The rows of A, or the columns of B.
template <class T>
struct Side {
  tiles::Lines<T> lines;
  int padded_count;
  int* shifts;               // a line's values are scaled by 2^shift
  tiles::ByteBlock* planes;  // [modulus, and last the proof][block of lines][block of k]
};

// What the guard has found, on the device.
struct Findings {
  struct Flags {
    int gave_up;  // all of C needs the native kernel
    int needs_proof;
    int refused_tiles;
  };
  Flags* flags;
  int* is_refused;  // for each tile
  int* refused;     // the same tiles as a list
  tiles::TileGrid grid;
};

// Each step starts while the one before it ends.
__device__ inline void begin_step() {
  hopper::wait_for_previous_kernel();
  hopper::let_next_kernel_start();
}

template <class T>
struct Plan {
  static constexpr int kProofPlane = Format<T>::kMostModuli;

  Side<T> sides[2];
  int k_blocks;
  tiles::Divisor by_k_blocks;
  double dense_level;
  double sizes_a_unit;  // for the proof, in a line with one value
  int least_proof;
  uint4* digits;  // those of each entry of C, in the order of the threads that make them
  Findings findings;
  LineTally* tallies;  // [basis][line of A, and then of B]
  int cleared_words;   // Each launch zeroes this many 16-byte words, from the flags on.
  // The first basis is for dense data, and the second for data that need the proof. The second
  // always has the most moduli, as sparse data have shorter sums and so a smaller error to match.
  Basis<T> bases[2];

  explicit Plan(const gemmlab::Shape& shape)
      : sides{},
        k_blocks(gemmlab::ceil_div(shape.k, kBlockSide)),
        by_k_blocks(k_blocks),
        findings{nullptr, nullptr, nullptr, tiles::TileGrid::over(shape, kTileSide, kTileSide)},
        bases{make_basis<T>(moduli_for<T>(shape)), make_basis<T>(Format<T>::kMostModuli)} {
    sides[0].padded_count = findings.grid.rows * kTileSide;
    sides[1].padded_count = findings.grid.columns * kTileSide;
    dense_level = ozaki::dense_level<T>(bases[0].most_squared_norm, shape.k);
    sizes_a_unit = kSizesInRootMeanSquare / std::sqrt(bases[1].most_squared_norm);
    least_proof = ozaki::least_proof<T>(bases[1].most_squared_norm, shape.k);
  }

  [[nodiscard]] __host__ __device__ int padded_lines() const {
    return sides[0].padded_count + sides[1].padded_count;
  }

  [[nodiscard]] __device__ tiles::ByteBlock* first_block(const Side<T>& side, int plane,
                                                         int line_block) const {
    const std::size_t line_blocks = side.padded_count / kBlockSide;
    return side.planes + (plane * line_blocks + line_block) * k_blocks;
  }

  // Lays the workspace out from `base`, and returns the bytes that it takes.
  std::size_t lay_out(std::uintptr_t base) {
    std::size_t used = 0;
    const auto take = [&]<class Item>(Item*& pointer, std::size_t count) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the first pass has no memory
      pointer = reinterpret_cast<Item*>(base + used);
      used += gemmlab::round_up(count * sizeof(Item), 1024);
    };
    take(findings.flags, 1);
    take(findings.is_refused, findings.grid.count());
    take(tallies, 2 * static_cast<std::size_t>(padded_lines()));
    cleared_words = static_cast<int>(used / sizeof(uint4));
    take(findings.refused, findings.grid.count());
    for (Side<T>& side : sides) {
      const std::size_t lines = side.padded_count;
      take(side.shifts, lines);
      take(side.planes, lines / kBlockSide * k_blocks * (kProofPlane + 1));
    }
    take(digits, std::size_t{1} * sides[0].padded_count * sides[1].padded_count / sizeof(uint4) *
                     Format<T>::kMostModuli);
    return used;
  }
};

}  // namespace ozaki
