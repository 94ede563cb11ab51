// The warpgroups that multiply.
#pragma once

#include "block.hpp"

namespace wgmma {

// With an Outbox TMA stores C. Without one the threads store it themselves.
template <class T, int Rows, int Columns, bool Fuses, bool HasOutbox>
class Consumer {
 public:
  __device__ Consumer(const Job<T>& job, Block<Rows, Columns>& block)
      : job_(job), block_(block), outbox_(job.map_of_c, block.boxes[warp_], job.c_is_streamed) {}

  __device__ void run() {
    job_.for_each_piece([&](const tiles::Piece& piece) {
      const int steps = piece.end_step - piece.first_step;
      // Otherwise ptxas sees a path from the epilogue's writes straight to the last wait, and
      // answers by waiting after every single instruction.
      __builtin_assume(steps > 0);
      if (job_.a.k_is_inner) {
        job_.b.k_is_inner ? multiply<false, false>(steps) : multiply<false, true>(steps);
      } else {
        job_.b.k_is_inner ? multiply<true, false>(steps) : multiply<true, true>(steps);
      }
      store(piece);
    });
    if constexpr (HasOutbox) outbox_.close();
  }

 private:
  using Shared = Block<Rows, Columns>;
  // Adding this to a descriptor, which counts in units of 16 bytes, moves it on by 16 values of k.
  template <bool Flips>
  static constexpr int kStepOf = Flips ? kLineBytes : 2;

  template <bool AFlips, bool BFlips>
  __device__ void multiply(int steps) {
    const auto& first = block_.ring.stages[0];
    const std::uint64_t a = hopper::describe_lines(first.a[0][warp_ / kGroupWarps * kGroupRows]);
    const std::uint64_t b = hopper::describe_lines(first.b);
    const auto issue = [&](int index, int step) {
      const unsigned stage = index * Shared::kStageApart;
      hopper::in_wgmma_group([&] {
#pragma unroll
        for (int slice = 0; slice < Shared::kSlices; ++slice) {
          const std::uint64_t rows = a + stage + slice * sizeof first.a[0] / 16;
          const std::uint64_t columns = b + stage + slice * sizeof first.b[0] / 16;
#pragma unroll
          for (int i = 0; i < kDepth / 16; ++i) {
            wgmma::multiply<T, AFlips, BFlips>(sums_.values, rows + i * kStepOf<AFlips>,
                                               columns + i * kStepOf<BFlips>,
                                               step > 0 || slice > 0 || i > 0);
          }
        }
      });
    };
    stages_.multiply(sums_.values, steps, issue, [&] {
      if constexpr (HasOutbox) outbox_.send_one();
    });
  }

  __device__ void store(const tiles::Piece& piece) {
    const auto [within, row, column] = Shared::place_of(job_, piece, warp_);
    if (row >= job_.g.m || column >= job_.g.n) return;
    if (piece.slot >= 0) {
      const tiles::Output<T, false, float> edges{nullptr, 0, job_.g.m - row, job_.g.n - column};
      return job_.partials.store(piece.slot, within.row, within.column, edges, sums_);
    }
    if constexpr (HasOutbox) outbox_.send_all();
    const auto whole = job_.g.matrix(piece.matrix);
    gemmlab::LayoutGemm<T> rest = whole;  // what remains to be applied
    if constexpr (Fuses) {
      sums_.finish(whole, job_.has_wide_c, row, column);
      rest.alpha = 1;
      rest.beta = 0;
    }
    if constexpr (HasOutbox) {
      outbox_.take(sums_, rest, {piece.matrix, row, column});
    } else {
      tiles::with_output(rest, job_.has_wide_c,
                         [&](auto c) { tiles::store_sums(c.from(row, column), sums_); });
    }
  }

  const Job<T>& job_;
  Block<Rows, Columns>& block_;
  int warp_ = hopper::warp_number() - kGroupWarps;
  hopper::WgmmaConsumer<typename Shared::Stages> stages_{block_.ring, job_.cluster()};
  WarpSums<Columns> sums_ = {};
  Outbox<Columns> outbox_;
};

template <bool Fuses, class T, int Rows, int Columns>
__device__ inline void consume(const Job<T>& job, Block<Rows, Columns>& block) {
  block.start_consuming(job);
  if constexpr (Columns % kBoxColumns == 0) {
    if (job.tma_stores_c) return Consumer<T, Rows, Columns, Fuses, true>(job, block).run();
  }
  Consumer<T, Rows, Columns, Fuses, false>(job, block).run();
}

}  // namespace wgmma
