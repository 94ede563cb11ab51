// How the block scales of one tile reach each stage. Every instruction here delays a warp that
// multiplies, so all that can be is worked out once for the tile.
#pragma once

#include "job.hpp"

namespace wgmma {

template <int Slices, int Rows>
class ScaleFeed {
 public:
  // How many lanes copy scales, and then arrive at a stage's barrier.
  __device__ static int lanes(const ScaledJob& job) {
    if (!job.has_block_scales()) return 0;
    const int cluster_rows = job.common.partials.schedule.tile_rows;  // a power of two
    return job.has_runs_of_scales && (job.common.g.m & (cluster_rows - 1)) == 0 ? kScaledGroups
                                                                                : 32;
  }

  __device__ ScaleFeed(const ScaledJob& job, int row, int column)
      : job_(job),
        row_(row),
        by_tma_(job.has_runs_of_scales && Rows <= job.common.g.m - row),
        arrives_(lane() < lanes(job)),
        of_columns_(
            job.scale_b.place_of(min(column + lane() * kGroupColumns, job.common.g.n - 1), 0)) {}

  [[nodiscard]] __device__ unsigned tma_bytes() const {
    return by_tma_ ? sizeof(float) * Slices * Rows : 0;
  }

  // The whole warp calls this.
  __device__ void fetch(StageScales<Slices, Rows>& to, int step, hopper::Barrier& landed) const {
    if (!job_.has_block_scales()) return;
#pragma unroll
    for (int slice = 0; slice < Slices; ++slice) {
      const int block =
          Slices == 1 ? step : min(step * Slices + slice, (job_.common.g.k - 1) / kLineBytes);
      const float* of_rows = moved(job_.scale_a.start, block, job_.scale_a.block_stride);
      if (!by_tma_) {  // Rows past the edge repeat the last one.
#pragma unroll
        for (int i = 0; i < Rows; i += 32)
          copy(to.of_rows[slice][i + lane()],
               moved(of_rows, min(row_ + i + lane(), job_.common.g.m - 1),
                     job_.scale_a.line_stride));
      } else if (hopper::is_elected()) {
        hopper::copy_bytes(to.of_rows[slice], of_rows + row_, sizeof to.of_rows[slice], landed);
      }
      if (lane() < kScaledGroups)
        copy(to.of_columns[slice][lane()], moved(of_columns_, block, job_.scale_b.block_stride));
    }
    if (arrives_) landed.arrive_after_copies();
  }

 private:
  __device__ static int lane() { return static_cast<int>(threadIdx.x % 32); }

  // A stride is at most a side of the product, so it has 32 bits and this is one instruction.
  __device__ static const float* moved(const float* start, unsigned count, std::int64_t stride) {
    return start + std::uint64_t{count} * static_cast<unsigned>(stride);
  }

  __device__ static void copy(float& place, const float* from) {
    gemmlab::nvidia::copy_async<sizeof place>(&place, from, sizeof place);
  }

  const ScaledJob& job_;
  int row_;
  bool by_tma_, arrives_;
  const float* of_columns_;  // this lane's first
};

}  // namespace wgmma
