// How a block's warps and shared memory are divided for a tile of C.
#pragma once

#include "../tiles/mma_tile.hpp"
#include "partial_sums.hpp"
#include "pipeline.hpp"

namespace hopper {

inline constexpr int kProducerWarps = 4;
inline constexpr int kProducerThreads = 32 * kProducerWarps;
inline constexpr int kConsumerWarps = 8;
inline constexpr int kBlockThreads = kProducerThreads + 32 * kConsumerWarps;

// Under 32 x 32 a warp, shared memory cannot feed the tensor cores. So a small tile is not cut
// finer: several teams of warps each cover all of it, and take the stages in turn.
template <int Rows, int Columns, bool Aligned>
struct Layout {
  static constexpr int kRows = Rows, kColumns = Columns;
  static constexpr int kWarpRows = 32;
  static constexpr int kWarpColumns = Rows * Columns == 128 * 128 ? 64 : 32;
  static constexpr int kWarpsAcross = Columns / kWarpColumns;
  static constexpr int kTeamWarps = Rows / kWarpRows * kWarpsAcross;
  static constexpr int kTeams = kConsumerWarps / kTeamWarps;

  using Tile = tiles::MmaTile<kWarpRows, kWarpColumns>;
  using Stage = tiles::SwizzledStage<Rows, Columns>;

  // Teams add up their sums here. The padding spreads a warp's stores over the banks.
  static constexpr int kSumPitch = Columns / 2 + 1;
  static constexpr int kTeamPairs = kTeams > 1 ? kTeams* Rows* kSumPitch : 1;
  // Copies of single values pass through L1, which is what shared memory leaves of 256 KiB.
  static constexpr int kSharedBudget = (Aligned || kTeams > 2 ? 225 : 162) * 1024;
  static constexpr int kStagesThatFit = (kSharedBudget - kTeamPairs * sizeof(Pair)) / sizeof(Stage);
  static constexpr int kStages =
      kStagesThatFit / kTeams * kTeams;  // so a stage always has the same team
  static_assert(kTeams * kTeamWarps == kConsumerWarps && kStages >= 3 * kTeams,
                "a team holds two stages while a third fills");
  using Stages = Ring<Stage, kStages>;
  // One lane could release a stage for its warp in any case, but where threads do the copying,
  // compute-sanitizer's racecheck wants to see every reader arrive.
  static constexpr int kReleasingLanes = Aligned ? 1 : 32;

  struct Shared {
    Stages ring;
    Pair team_sums[kTeamPairs];
  };
};

struct NativeJob {
  const int* run_if;  // if set, the kernel does nothing unless this is not 0
  Schedule schedule;
  Pair* partials;
  gemmlab::Gemm<double> g;
  CUtensorMap a, b;
};

// Calls visit(piece) for this block's share.
template <class Visit>
__device__ inline void for_each_piece(const Schedule& schedule, Visit visit) {
#pragma unroll 1
  for (auto index = static_cast<int>(blockIdx.x); index < schedule.pieces();
       index += static_cast<int>(gridDim.x))
    visit(schedule.piece(index));
}

}  // namespace hopper
