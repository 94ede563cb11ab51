// How AMD's 16-bit and 8-bit kernels bring their operands through LDS. Four waves each take 64 x 64
// sums. A stage has 128 bytes of each line, and so 32 KiB, which lets two blocks fit a compute
// unit. A lane needs neighbours along k, so both operands must lie along it.
#pragma once

#include <gemmlab/instructions/mfma.hpp>

#include "../lines.hpp"
#include "../packet.hpp"
#include "../tile_order.hpp"

namespace lds {

inline constexpr int kSide = 128, kWaveSide = 64, kLineBytes = 128;
inline constexpr int kThreads = 4 * gemmlab::amd::kWave;

using Halves = tiles::Pair<std::uint64_t>;  // one for each of two instructions

__device__ inline int lane() { return static_cast<int>(threadIdx.x % gemmlab::amd::kWave); }

// Each line's packets are shuffled, so that the lanes of a read use different banks.
struct Tile {
  using Packet = tiles::Packet<std::uint64_t>;

  __device__ Packet& at(int line, int packet) { return packets[line][packet ^ line % 8]; }
  // The lane's part of 16 lines, in the first or the second half of the stage.
  __device__ Halves read(int first_line, int half) {
    return std::bit_cast<Halves>(at(first_line + lane() % 16, 4 * half + lane() / 16));
  }

  Packet packets[kSide][kLineBytes / sizeof(Packet)];
};

struct Stage {
  Tile a, b;
};

// One thread's part in bringing an operand to LDS. The last stage of k may be partial, so it is
// fetched first, and the main loop needs no bounds test.
template <class T>
class Fetcher {
 public:
  static constexpr int kDepth = kLineBytes / sizeof(T);

  __device__ Fetcher(const tiles::Lines<T>& lines, int line0, int whole_stages) {
    const auto* corner = reinterpret_cast<const Bits*>(lines.at(line0, 0));
    const int k0 = whole_stages * kDepth;
    share_.template fetch<true>(corner + k0, lines.pitch, lines.count - line0, lines.length - k0);
    share_.aim(corner, lines.pitch, lines.count - line0, kDepth);
  }

  __device__ void fetch_next() { share_.template fetch_next<true>(kDepth); }

  __device__ void publish(Tile& tile) const {
#pragma unroll
    for (int i = 0; i < Share::kPackets; ++i)
      tile.at(Share::row(i), Share::column() / tiles::Packet<Bits>::kSize) =
          std::bit_cast<Tile::Packet>(share_.packets[i]);
  }

 private:
  // Values are only moved, until the instruction reads them.
  using Bits = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;
  using Share = tiles::TileShare<Bits, kSide, kDepth, kThreads>;
  Share share_;
};

// Where a wave's sums belong, in the form that ../output.hpp takes. B is the instruction's first
// operand, so that a lane's four sums are neighbours in a row of C.
struct WavePlaces {
  static constexpr int kParts = kWaveSide / 16, kPairs = 32, kRowPartner = 0;

  __device__ static int first_row() { return wave() / 2 * kWaveSide; }
  __device__ static int first_column() { return wave() % 2 * kWaveSide; }
  __device__ static int row(int index) { return index / 8 * 16 + lane() % 16; }
  __device__ static int column(int index) {
    return index % 8 / 2 * 16 + lane() / 16 * 4 + index % 2 * 2;
  }

 private:
  __device__ static int wave() { return static_cast<int>(threadIdx.x) / gemmlab::amd::kWave; }
};

// In entries of C.
__device__ inline tiles::TilePlace corner_of_block(const tiles::TileGrid& grid, int dies) {
  const tiles::TilePlace place =
      grid.place(tiles::tile_for_die(static_cast<int>(blockIdx.x), grid.count(), dies));
  return {place.row * kSide, place.column * kSide};
}

// Calls multiply(k0) with each stage in LDS. The next stage's loads are in flight meanwhile.
template <class T, class Multiply>
__device__ __forceinline__ void for_each_stage(Stage& stage, const tiles::Lines<T>& rows,
                                               const tiles::Lines<T>& columns,
                                               tiles::TilePlace corner, Multiply multiply) {
  constexpr int kDepth = Fetcher<T>::kDepth;
  const int whole_stages = (rows.length - 1) / kDepth;
  Fetcher<T> a(rows, corner.row, whole_stages);
  Fetcher<T> b(columns, corner.column, whole_stages);
  const auto publish = [&] {
    a.publish(stage.a);
    b.publish(stage.b);
    __syncthreads();
  };
  publish();
  int k0 = whole_stages * kDepth;
#pragma unroll 1
  for (int step = 0; step < whole_stages; k0 = step++ * kDepth) {
    a.fetch_next();
    b.fetch_next();
    multiply(k0);
    __syncthreads();
    publish();
  }
  multiply(k0);
}

}  // namespace lds
