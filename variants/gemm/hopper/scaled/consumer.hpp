// The warpgroups that multiply 8-bit operands. The tensor cores keep only 14 digits of an FP8 sum,
// and a scale holds for only 128 steps. So each *run* of 128 steps is summed alone, and is then
// scaled and added to a total in f32. Meanwhile the other warpgroup has the tensor cores.
#pragma once

#include "../byte_instruction.hpp"
#include "staged_store.hpp"

namespace wgmma {

template <int Rows, int Columns>
class ScaledConsumer {
 public:
  using Shared = Block<Rows, Columns, true>;

  __device__ ScaledConsumer(const ScaledJob& job, Shared& block)
      : job_(job),
        block_(block),
        outbox_(common_.map_of_c, block.boxes[warp_], common_.c_is_streamed) {}

  __device__ __forceinline__ void run() {
    hopper::keep_in_register(own_row_);
    common_.for_each_piece([&](const tiles::Piece& piece) {
      const auto [within, row, column] = Shared::place_of(common_, piece, warp_);
      load_lasting_scales(row, column);
      multiply(piece.end_step - piece.first_step);
      if (row >= common_.g.m || column >= common_.g.n) return;
      if (has_column_scales()) scale_columns();
      if (piece.slot < 0) return store(row, column);
      const tiles::Output<float, false, float> edges{nullptr, 0, common_.g.m - row,
                                                     common_.g.n - column};
      common_.partials.store(piece.slot, within.row, within.column, edges, CopiedPairs{totals_});
    });
    if constexpr (kStoresLate) outbox_.send_all();
    hopper::wait_until_boxes_are_read();
  }

 private:
  static constexpr int kSlices = Shared::kSlices;  // Their runs are in flight together.
  // The widest tile has registers for a run of only half of its columns.
  static constexpr int kRunColumns = Columns == 256 ? 128 : Columns;
  static constexpr bool kHasOutbox = Columns % kBoxColumns == 0;
  // Only a narrow one has registers to hold its results during the next tile.
  static constexpr bool kStoresLate = kHasOutbox && Columns <= 128;

  // A store of two totals at once would tie each to a register in the same bank as its run's sum,
  // and the kernel would lose a seventh of its speed. So such stores get copies.
  struct CopiedPairs : WarpSums<Columns> {
    [[nodiscard]] __device__ tiles::Pair<float> pair(int index) const {
      return {this->values[2 * index] + 0.0F, this->values[2 * index + 1] + 0.0F};
    }
  };

  [[nodiscard]] __device__ bool has_column_scales() const {
    return !job_.has_block_scales() && job_.scale_b.line_stride != 0;
  }

  // These hold for all of k. Each lane has a few of B's, which shuffles hand round later.
  __device__ void load_lasting_scales(int row, int column) {
    if (job_.has_block_scales()) return;
    const float of_b = has_column_scales() ? 1 : job_.scale_b.at(0, 0);
    for (int i = 0; i < 2; ++i)
      of_rows_[i] = of_b * job_.scale_a.at(min(row + totals_.row(i), common_.g.m - 1), 0);
    if (!has_column_scales()) return;
#pragma unroll
    for (int i = 0; i < Columns / 32; ++i)
      of_columns_[i] =
          job_.scale_b
              .start[min(column + 32 * i + static_cast<int>(threadIdx.x % 32), common_.g.n - 1)];
  }

  __device__ void scale_columns() {
#pragma unroll
    for (int i = 0; i < Columns / 2;
         i += i % 2 == 0 ? 1 : 3) {  // Values i and i + 2 share a column.
      const float scale =
          __shfl_sync(~0U, of_columns_[i / 16], (totals_.column(i / 2) + i % 2) % 32);
      totals_.values[i] *= scale;
      totals_.values[i + 2] *= scale;
    }
  }

  __device__ __forceinline__ void multiply(int steps) {
    if (job_.is<gemmlab::E4m3>(job_.of_operands) || job_.is<gemmlab::E5m2>(job_.of_operands)) {
      const auto add = [](float total, float scale, float sum) { return total + scale * sum; };
      return job_.is<gemmlab::E4m3>(job_.of_operands) ? multiply_as<gemmlab::E4m3>(steps, add)
                                                      : multiply_as<gemmlab::E5m2>(steps, add);
    }
    if (job_.is<int>(job_.of_c)) {
      return multiply_as<signed char>(steps, [](float total, float /*scale*/, int sum) {
        return std::bit_cast<float>(std::bit_cast<unsigned>(total) + sum);
      });
    }
    // A run's sum is under 2^22, so an addition converts it. The instruction for that is slow.
    multiply_as<signed char>(steps, [](float total, float scale, int sum) {
      constexpr float kOffset = 0x1.8p23F;
      return total + scale * (std::bit_cast<float>(std::bit_cast<int>(kOffset) + sum) - kOffset);
    });
  }

  template <class T, class Add>
  __device__ __forceinline__ void multiply_as(int steps, Add add) {
    const auto& first = block_.ring.stages[0];
    const hopper::MovingDescriptor a(first.a[0][warp_ / kGroupWarps * kGroupRows]), b(first.b);
    gemmlab::SumOf<T> runs[kSlices][kRunColumns / 2] = {};
    RunScales scales[kSlices];
#pragma unroll
    for (int i = 0; i < kSlices * kRunScales; ++i)
      scales[i / kRunScales][i % kRunScales] = of_rows_[i % 2];
    const bool has_block_scales = job_.has_block_scales();
    totals_ = {};
    __builtin_assume(steps > 0);
    stages_.multiply_and_wait(steps, [&](int stage, auto look_ahead, auto release) {
#pragma unroll
      for (int column = 0; column < Columns; column += kRunColumns) {
        hopper::in_wgmma_group([&] {
#pragma unroll
          for (int i = 0; i < kLineBytes / 32 * kSlices; ++i) {
            const int slice = i % kSlices, within = i / kSlices * 2;
            const unsigned start = stage * Shared::kStageApart + within;
            hopper::multiply_bytes<T>(runs[slice], a.after(start + slice * Rows * kLineBytes / 16),
                                      b.after(start + (slice * Columns + column) * kLineBytes / 16),
                                      within > 0);
          }
        });
        const bool is_last = column + kRunColumns == Columns;
        if (has_block_scales) read_scales(block_.scales[stage], column, scales);
        if (is_last) look_ahead();
        if constexpr (kStoresLate) outbox_.send_one();
        hopper::wait_for_wgmma<0>();
#pragma unroll
        for (auto& run : runs) hopper::pin(run);
        if (is_last) release();
#pragma unroll
        for (int at = 0; at < kSlices * kRunColumns / 2; ++at) {
          const int slice = at / (kRunColumns / 2), i = at % (kRunColumns / 2);
          float& total = totals_.values[column / 2 + i];
          total =
              add(total, scales[slice][2 * i / kSharingColumns * 2 + i / 2 % 2], runs[slice][i]);
        }
      }
    });
  }

  // Only a tile of 192 columns can straddle two of B's blocks within a run.
  static constexpr int kSharingColumns = kRunColumns == 192 ? kGroupColumns : kRunColumns;
  static constexpr int kRunScales = kRunColumns / kSharingColumns * 2;  // A lane has two rows.
  using RunScales = float[kRunScales];

  __device__ void read_scales(const typename Shared::Scales& landed, int column,
                              RunScales (&scales)[kSlices]) const {
#pragma unroll
    for (int at = 0; at < kSlices * kRunScales; ++at) {
      const int slice = at / kRunScales, i = at % kRunScales;
      scales[slice][i] =
          landed.of_rows[slice][own_row_ + i % 2 * 8] *
          landed.of_columns[slice][(column + i / 2 * kSharingColumns) / kGroupColumns];
    }
  }

  __device__ __forceinline__ void store(int row, int column) {
    if constexpr (kHasOutbox) {
      if (common_.tma_stores_c && common_.g.alpha == 1 && common_.g.beta == 0) {
        if constexpr (kStoresLate) outbox_.send_all();
        const auto take_as = [&]<class Out>(Out /*element*/) {
          gemmlab::LayoutGemm<Out> unscaled{};
          unscaled.alpha = 1;
          outbox_.take(totals_, unscaled, {0, row, column});
        };
        job_.is<gemmlab::Half>(job_.of_c) ? take_as(gemmlab::Half()) : take_as(gemmlab::BFloat16());
        if constexpr (!kStoresLate) outbox_.send_all();
        return;
      }
    }
    StagedStore(job_, block_.boxes[warp_]).store(totals_, row, column);
  }

  const ScaledJob& job_;
  const Job<gemmlab::BFloat16>& common_ = job_.common;
  Shared& block_;
  int warp_ = hopper::warp_number() - kGroupWarps;
  int own_row_ = warp_ * kWarpRows + WarpSums<Columns>::row(0);
  hopper::WgmmaConsumer<typename Shared::Stages> stages_{block_.ring, common_.cluster()};
  WarpSums<Columns> totals_ = {};
  float of_rows_[2] = {}, of_columns_[Columns / 32] = {};
  Outbox<Columns> outbox_;
};

}  // namespace wgmma
