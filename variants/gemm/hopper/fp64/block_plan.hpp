// How a block's warps and shared memory are divided for a tile of C.
#pragma once

#include <bit>
#include <numeric>

#include "../../tiles/nvidia/stage_reader.hpp"
#include "../../tiles/shared_sums.hpp"
#include "../skeleton.hpp"
#include "block_tiles.hpp"

namespace hopper {

inline constexpr int kProducerThreads = tiles::kCopyingThreads;
inline constexpr int kProducerWarps = kProducerThreads / 32;
inline constexpr int kConsumerThreads = 32 * kConsumerWarps;
inline constexpr int kBlockThreads = kProducerThreads + kConsumerThreads;

// `Aligned` says that TMA can fetch A and B.
template <class T, BlockTile Choice, bool Aligned, bool Fuses>
struct BlockPlan {
  using Element = T;
  static constexpr bool kAligned = Aligned, kFuses = Fuses;
  static constexpr int kRows = Choice.rows, kColumns = Choice.columns;
  static constexpr int kTeams = Choice.teams(), kTeamWarps = kConsumerWarps / kTeams;

  using Tile = tiles::MmaTile<kRows / Choice.warps_down, kColumns / Choice.warps_across,
                              Choice.warps_down, Choice.warps_across>;
  using Reader = tiles::StageReader<T, Tile>;
  using Stage = tiles::SwizzledStage<T, kRows, kColumns>;
  using TeamSums = std::conditional_t<kTeams == 1, char, tiles::SharedSums<Tile, kTeams>>;

  // Unaligned copies pass through L1, which shares 256 KiB with shared memory. So they get a
  // smaller budget where the tile allows it.
  static constexpr int kSharedBudget = (Aligned || kTeams > 2 ? 225 : 162) * 1024;
  static constexpr int kStagesThatFit =
      std::min<int>(24, (kSharedBudget - kTeamWarps * sizeof(TeamSums)) / sizeof(Stage));
  // The count is a multiple of the number of teams, so that a stage always goes to the same team.
  static constexpr int kStages = std::max(3, kStagesThatFit / kTeams) * kTeams;
  using Stages = Ring<Stage, kStages>;
  // Every thread that uses a stage releases it. One lane could do so for its warp after a
  // __syncwarp, but compute-sanitizer's racecheck then reports races on the other lanes' accesses.
  static constexpr int kTeamThreads = 32 * kTeamWarps;

  // bands.hpp explains bands. Teams do not need them, as they load their small share of the old C
  // into registers before they multiply.
  static constexpr bool kHasBands = Aligned && kTeams == 1;
  // A band has as many rows as fit in a stage, rounded down to a power of two that divides the
  // tile.
  static constexpr int kBandRows =
      std::gcd<int, int>(kRows, std::bit_floor<unsigned>(16 * (kRows + kColumns) / kColumns));

  struct Shared {
    Stages ring;
    Barrier updated[kStages];  // the consumers are done with the band in this stage
    TeamSums team_sums[kTeamWarps];
  };
  static constexpr std::size_t kSharedBytes = kSwizzlePeriod + sizeof(Shared);
};

}  // namespace hopper
