// The kernel's arguments, and a block's shared memory.
#pragma once

#include "../../tiles/partial_sums.hpp"
#include "../skeleton.hpp"
#include "outbox.hpp"

namespace wgmma {

inline constexpr int kGroupWarps = 4;

template <class T>
struct Job {
  using Operand = T;

  static Job of(const Job& job, const gemmlab::Product& /*product*/) { return job; }

  // The members are in the order of their first use, since each new line of the constant cache
  // costs a wait.
  Feed a, b;
  bool tma_stores_c, c_is_streamed, has_wide_c;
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

// The block scales that go with one stage of 8-bit operands. B has one for each group of columns.
inline constexpr int kGroupColumns = 64, kScaledGroups = 4;
template <int Slices, int Rows>
struct alignas(16) StageScales {
  float of_rows[Slices][Rows], of_columns[Slices][kScaledGroups];
};

// A `Scaled` one has 8-bit operands.
template <int Rows, int Columns, bool Scaled = false>
struct Block {
  static constexpr bool kIsScaled = Scaled;
  static constexpr int kSliceDepth = Scaled ? kLineBytes : kDepth;
  static constexpr int kWarps = Rows / kWarpRows;  // that multiply
  static constexpr int kThreads = 32 * (kGroupWarps + kWarps);
  // With three warpgroups a thread starts with 168 registers, and wide tiles need more.
  static constexpr bool kMovesRegisters = Rows * Columns > (Scaled ? 128 * 64 : 128 * 128);

  static constexpr int kSlices = BlockTile{Rows, Columns}.slices();

  struct Stage {
    unsigned char a[kSlices][Rows][kLineBytes], b[kSlices][Columns][kLineBytes];
  };
  static constexpr int kStageApart = sizeof(Stage) / 16;  // in a descriptor's units
  using Scales = std::conditional_t<Scaled, StageScales<kSlices, Rows>, char>;
  // Without scales, the barriers and the alignment each take a KiB of the 227.
  static constexpr int kStages =
      Scaled ? (227 * 1024 - kWarps * sizeof(WarpBoxes)) /
                   (sizeof(Stage) + sizeof(Scales) + 2 * sizeof(hopper::Barrier))
             : (225 * 1024 - kWarps * sizeof(WarpBoxes)) / sizeof(Stage);
  using Stages = hopper::Ring<Stage, kStages>;

  static constexpr std::size_t shared_bytes(bool with_boxes) {
    if (Scaled) return sizeof(Block) - (with_boxes ? 0 : kWarps * sizeof(WarpBoxes));
    return with_boxes ? sizeof(Block) + hopper::kSwizzlePeriod : Stages::kSharedBytes;
  }

  // Where this block's tile starts within its cluster's.
  template <class T>
  __device__ static tiles::TilePlace corner(const Job<T>& job) {
    const int rank = job.cluster().rank();
    return {job.b.is_shared ? rank * Rows : 0, job.a.is_shared ? rank * Columns : 0};
  }

  // Where a warp's sums start, within its cluster's tile and within C.
  struct WarpPlace {
    tiles::TilePlace within;
    int row, column;
  };
  template <class T>
  __device__ static WarpPlace place_of(const Job<T>& job, const tiles::Piece& piece, int warp) {
    const tiles::Schedule& schedule = job.partials.schedule;
    tiles::TilePlace within = corner(job);
    within.row += warp * kWarpRows;
    return {within, piece.place.row * schedule.tile_rows + within.row,
            piece.place.column * schedule.tile_columns + within.column};
  }

  // All threads must call this. Afterwards the barriers of the whole cluster are ready.
  template <class T>
  __device__ static void meet(const Job<T>& job) {
    job.cluster().is_pair ? hopper::meet_cluster() : hopper::sync_threads<kThreads>();
  }

  // The threads that multiply call this first. A stage is full after this many `arrivals`.
  template <class T>
  __device__ void start_consuming(const Job<T>& job, int arrivals = 1) {
    ring.init(arrivals, kWarps * job.cluster().blocks(), kGroupWarps);
    meet(job);
    hopper::prefetch_arguments(job.g);
    if constexpr (kMovesRegisters) hopper::grow_registers<232>();
  }

  Stages ring;
  Scales scales[kStages];
  // These come last, so that a launch that does not use them can ask for less shared memory.
  alignas(hopper::kSwizzlePeriod) WarpBoxes boxes[kWarps];
};

}  // namespace wgmma
