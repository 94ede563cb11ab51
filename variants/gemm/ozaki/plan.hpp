// What the steps share: the guard's findings, and where everything lies.
#pragma once

#include "../hopper/early_launch.hpp"
#include "../tiles/byte_block.hpp"
#include "../tiles/lines.hpp"
#include "../tiles/schedule.hpp"
#include "decision.hpp"

namespace ozaki {

inline constexpr int kBlockSide = tiles::ByteBlock::kSide;
static_assert(kBlockSide == kPatchDepth);

// What the guard has decided, on the device.
struct Findings {
  struct Side {
    double most_squared_norm;  // of a scaled line
    int words;
    bool is_usual;  // so the residues that the survey has made are the right ones
  };

  // The survey sets this, and the decision clears it. A new workspace holds any bits, so "set" is
  // one unlikely pattern.
  static constexpr unsigned long long kMet = 0x7FF4'9E37'79B9'7F4A;
  unsigned long long unusual;

  Side sides[2];  // A and B
  int moduli;
  int accepted_tiles, refused_tiles;
  int wants_proof, needs_residues;
  int finished_blocks;  // of the kernel that decides
  tiles::Schedule native;
};

// What the survey leaves of a line.
struct Line {
  LineSums sums;
  bool has_residues;  // for the usual moduli
};

struct Patches {
  int count, stride;
  tiles::Divisor by_those_of_a_line;
};

// Each step starts as soon as there is room for it, and then waits for the one before it to end.
__device__ inline void begin_step() {
  hopper::let_next_kernel_start();
  hopper::wait_for_previous_kernel();
}

__device__ inline double power_of_two(int exponent) {
  return __hiloint2double((1023 + exponent) << 20, 0);
}

// Lines are numbered through the rows of A and then the columns of B, each padded to whole tiles.
template <class T>
struct Plan {
  static constexpr int kProofPlane = kMostPlanes<T> - 1;  // which the survey does not use

  tiles::Lines<T> sides[2] = {};
  bool conjugates[2] = {};
  tiles::TileGrid grid;
  int k, k_patches;  // the real values and the patches of a line

  Budget<T> budget;
  UsualLines usual_lines;
  double usual_squared_norm;
  Costs costs;
  Proof proof;
  int multiprocessors;

  Findings* findings = nullptr;
  Line* surveyed = nullptr;
  int* shifts = nullptr;               // a line's values are scaled by 2^shift
  Extremes* extremes = nullptr;        // for each row of tiles, and then each column
  unsigned* proofs = nullptr;          // each tile's least sum
  tiles::TilePlace* order = nullptr;   // the accepted tiles, and then the refused ones
  tiles::ByteBlock* planes = nullptr;  // [plane][block of lines][block of k]
  uint4* digits = nullptr;  // those of each entry of C, in the order of the threads that make them

  Plan(const gemmlab::Shape& shape, const Costs& its_costs, const Proof& its_proof)
      : grid(tiles::TileGrid::over(shape, kTileSide, kTileSide)),
        k(kParts<T> * shape.k),
        k_patches(kParts<T> * gemmlab::ceil_div(shape.k, kBlockSide)),
        budget(usual_moduli<T>(shape)),
        usual_lines(UsualLines::of<T>(k, budget.usual_bits())),
        usual_squared_norm(most_squared_norm(budget.usual_bits())),
        costs(its_costs),
        proof(its_proof),
        multiprocessors(gemmlab::multiprocessors()) {}

  [[nodiscard]] __host__ __device__ int lines_of_a() const { return grid.rows * kTileSide; }
  [[nodiscard]] __device__ int side_of(int line) const { return line < lines_of_a() ? 0 : 1; }
  [[nodiscard]] __host__ __device__ int lines() const {
    return (grid.rows + grid.columns) * kTileSide;
  }

  // Those of a plane that holds every `stride`th patch of each line.
  [[nodiscard]] __host__ __device__ int k_blocks(int stride = 1) const {
    return gemmlab::ceil_div(k_patches / kParts<T>, stride);
  }
  [[nodiscard]] Patches patches(int stride) const {
    const int along_k = kParts<T> * k_blocks(stride);
    return {lines() / kPatchLines * along_k, stride, tiles::Divisor(along_k)};
  }

  [[nodiscard]] __host__ __device__ std::size_t plane_blocks() const {
    return std::size_t{1} * (lines() / kBlockSide) * k_blocks();
  }
  [[nodiscard]] __device__ tiles::ByteBlock* first_block(int plane, int line) const {
    return planes + plane * plane_blocks() + std::size_t{1} * (line / kBlockSide) * k_blocks();
  }

  // Lays the workspace out from `base`, and returns the bytes that it takes.
  std::size_t lay_out(std::uintptr_t base) {
    std::size_t used = 0;
    const auto take = [&]<class Item>(Item*& pointer, std::size_t count) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the first pass has no memory
      pointer = reinterpret_cast<Item*>(base + used);
      used += gemmlab::round_up(count * sizeof(Item), 1024);
    };
    take(findings, 1);
    take(surveyed, lines());
    take(shifts, lines());
    take(extremes, grid.rows + grid.columns);
    take(proofs, grid.count());
    take(order, grid.count());
    take(planes, kMostPlanes<T> * plane_blocks());
    take(digits,
         std::size_t{1} * grid.count() * kTileSide * kTileSide / sizeof(uint4) * kMostPlanes<T>);
    return used;
  }
};

}  // namespace ozaki
