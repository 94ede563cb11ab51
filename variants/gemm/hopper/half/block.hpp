// The kernel's arguments, and a block's shared memory.
#pragma once

#include "../../tiles/partial_sums.hpp"
#include "../skeleton.hpp"
#include "outbox.hpp"

namespace wgmma {

inline constexpr int kGroupWarps = 4;

template <class T>
struct Job {
  // The members are in the order of their first use, since each new line of the constant cache
  // costs a wait.
  Feed a, b;
  bool engine_stores_c, c_is_streamed, has_wide_c;
  tiles::PartialSums<float> partials;
  gemmlab::FullGemm<T> g;
  CUtensorMap map_of_a, map_of_b, map_of_c;

  [[nodiscard]] __device__ hopper::Cluster cluster() const { return {a.is_shared || b.is_shared}; }

  // Calls visit(piece) for this cluster's share.
  template <class Visit>
  __device__ void for_each_piece(Visit visit) const {
    cluster().for_own_share([&] { return partials.schedule.pieces(); },
                            [&](int index) { visit(partials.schedule.piece(index)); });
  }
};

template <int Rows, int Columns>
struct Block {
  static constexpr int kWarps = Rows / kWarpRows;  // that multiply
  static constexpr int kThreads = 32 * (kGroupWarps + kWarps);
  // With three warpgroups a thread starts with 168 registers, and wide tiles need more.
  static constexpr bool kMovesRegisters = Rows * Columns > 128 * 128;

  static constexpr int kSlices = BlockTile{Rows, Columns}.slices();

  struct Stage {
    unsigned char a[kSlices][Rows][kLineBytes], b[kSlices][Columns][kLineBytes];
  };
  static constexpr int kStages = (225 * 1024 - kWarps * sizeof(WarpBoxes)) / sizeof(Stage);
  using Stages = hopper::Ring<Stage, kStages>;

  // Where this block's tile starts within its cluster's.
  template <class T>
  __device__ static tiles::TilePlace corner(const Job<T>& job) {
    const int rank = job.cluster().rank();
    return {job.b.is_shared ? rank * Rows : 0, job.a.is_shared ? rank * Columns : 0};
  }

  // All threads must call this. Afterwards the barriers of the whole cluster are ready.
  template <class T>
  __device__ static void meet(const Job<T>& job) {
    job.cluster().is_pair ? hopper::meet_cluster() : hopper::sync_threads<kThreads>();
  }

  Stages ring;
  // These come last, so that a launch that does not use them can ask for less shared memory.
  alignas(hopper::kSwizzlePeriod) WarpBoxes boxes[kWarps];
};

}  // namespace wgmma
