// One persistent block a multiprocessor. One warpgroup drives the copy engine, and one or two
// multiply, each on 64 rows. The ring runs on from one tile into the next.
#pragma once

#include "../hopper/early_launch.hpp"
#include "../hopper/pipeline.hpp"
#include "../tiles/narrow_gemm.hpp"
#include "../tiles/partial_sums.hpp"
#include "outbox.hpp"

namespace wgmma {

inline constexpr int kGroupWarps = 4;

template <class T>
struct Job {
  // In the order of their first use, since each line of the constant cache is a wait.
  Feed a, b;
  bool engine_stores_c, c_is_streamed;
  tiles::PartialSumsOf<float> partials;
  tiles::NarrowGemm<T> g;
  CUtensorMap map_of_a, map_of_b, map_of_c;

  [[nodiscard]] __device__ bool is_paired() const { return a.is_shared || b.is_shared; }
  [[nodiscard]] __device__ int rank() const {
    return is_paired() ? static_cast<int>(blockIdx.x % 2) : 0;
  }

  // Calls visit(piece) for this cluster's share.
  template <class Visit>
  __device__ void for_each_piece(Visit visit) const {
    const int shift = is_paired() ? 1 : 0;
#pragma unroll 1
    for (auto index = static_cast<int>(blockIdx.x >> shift); index < partials.schedule.pieces();
         index += static_cast<int>(gridDim.x >> shift))
      visit(partials.schedule.piece(index));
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
    return {job.b.is_shared ? job.rank() * Rows : 0, job.a.is_shared ? job.rank() * Columns : 0};
  }

  // For all threads. After it, the barriers of the whole cluster are ready.
  template <class T>
  __device__ static void meet(const Job<T>& job) {
    job.is_paired() ? hopper::meet_cluster() : hopper::sync_threads<kThreads>();
  }

  Stages ring;
  alignas(hopper::kSwizzlePeriod) WarpBoxes boxes[kWarps];  // last, so that a launch can do without
};

// Each warp takes every fourth stage, as one alone cannot keep up with small tiles.
template <class T, int Rows, int Columns>
__device__ inline void produce(const Job<T>& job, Block<Rows, Columns>& block) {
  using Shared = Block<Rows, Columns>;
  const int warp = hopper::warp_number();
  if (warp < (job.engine_stores_c ? 3 : 2) && hopper::is_elected())
    hopper::prefetch_map((&job.map_of_a)[warp]);
  if constexpr (Shared::kMovesRegisters) hopper::shrink_registers<40>();
  const tiles::Schedule& schedule = job.partials.schedule;
  const tiles::TilePlace corner = block.corner(job);
  typename Shared::Stages::Place place;
  int round = 0;
  job.for_each_piece([&](const tiles::Piece& piece) {
    const int row = piece.place.row * schedule.tile_rows + corner.row;
    const int column = piece.place.column * schedule.tile_columns + corner.column;
    if (round == 0) block.meet(job);  // only now, as the others have been making the barriers
    // Every other tile starts at the end of k, which L2 still holds.
    const bool goes_back = round++ % 2 == 1;
#pragma unroll 1
    for (int step = piece.first_step; step < piece.end_step; ++step, place.advance()) {
      if (static_cast<unsigned>(place.index) % kGroupWarps != static_cast<unsigned>(warp)) continue;
      auto& stage = block.ring.wait_until_empty(place);
      if (!hopper::is_elected()) continue;
      hopper::Barrier& landed = block.ring.full[place.index];
      landed.arrive_expecting(Shared::kSlices * (job.a.slice_bytes + job.b.slice_bytes));
      const int turn = goes_back ? piece.first_step + piece.end_step - 1 - step : step;
#pragma unroll 1
      for (int slice = 0; slice < Shared::kSlices; ++slice) {
        const int k0 = (turn * Shared::kSlices + slice) * kDepth;
        job.b.fetch(stage.b[slice], job.map_of_b, column, k0, job.rank(), landed);
        job.a.fetch(stage.a[slice], job.map_of_a, row, k0, job.rank(), landed);
      }
    }
  });
}

// A warp's 16 rows, as the epilogue reads them.
template <int Columns>
struct WarpSums {
  static constexpr int kPairs = Columns / 4, kRowPartner = 0;
  __device__ static int row(int index) {
    return index % 2 * 8 + static_cast<int>(threadIdx.x % 32 / 4);
  }
  __device__ static int column(int index) {
    return index / 2 * 8 + static_cast<int>(threadIdx.x % 4 * 2);
  }
  [[nodiscard]] __device__ tiles::Pair<float> pair(int index) const {
    return {values[2 * index], values[2 * index + 1]};
  }

  float values[Columns / 2];
};

// With no outbox, the threads store C themselves.
template <class T, int Rows, int Columns, bool HasOutbox>
class Consumer {
 public:
  __device__ Consumer(const Job<T>& job, Block<Rows, Columns>& block)
      : job_(job), block_(block), outbox_(job.map_of_c, block.boxes[warp_], job.c_is_streamed) {}

  __device__ void run() {
    job_.for_each_piece([&](const tiles::Piece& piece) {
      const int steps = piece.end_step - piece.first_step;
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

  template <bool AFlips, bool BFlips>
  __device__ void multiply(int steps) {
    // To move on by 16 values of k, in units of 16 bytes.
    constexpr int kAlongLines = 2, kAcrossLines = kLineBytes;
    constexpr int kStageApart = sizeof(typename Shared::Stage) / 16;
    const auto& first = block_.ring.stages[0];
    const std::uint64_t a = hopper::describe_lines(first.a[0][warp_ / kGroupWarps * kGroupRows]);
    const std::uint64_t b = hopper::describe_lines(first.b);
    int previous = 0;
#pragma unroll 1
    for (int step = 0; step < steps; ++step, place_.advance()) {
      const unsigned stage = place_.index * kStageApart;
      block_.ring.wait_until_full(place_);
      hopper::begin_wgmma_group();
#pragma unroll
      for (int slice = 0; slice < Shared::kSlices; ++slice) {
#pragma unroll
        for (int i = 0; i < kDepth / 16; ++i) {
          wgmma::multiply<T, AFlips, BFlips>(sums_.values,
                                             a + stage + slice * sizeof first.a[0] / 16 +
                                                 i * (AFlips ? kAcrossLines : kAlongLines),
                                             b + stage + slice * sizeof first.b[0] / 16 +
                                                 i * (BFlips ? kAcrossLines : kAlongLines),
                                             step > 0 || slice > 0 || i > 0);
        }
      }
      hopper::commit_wgmma_group();
      hopper::wait_for_wgmma<1>();
      if (step > 0) release(previous);
      previous = place_.index;
      if constexpr (HasOutbox) outbox_.send_one();
    }
    hopper::wait_for_wgmma<0>();
    hopper::pin(sums_.values);
    release(previous);
  }

  // In a pair both blocks write into each stage, so both must hear that it is free.
  __device__ void release(int stage) {
    if (releases_) block_.ring.empty[stage].arrive_in_block(threadIdx.x % 32);
  }

  __device__ void store(const tiles::Piece& piece) {
    const tiles::Schedule& schedule = job_.partials.schedule;
    tiles::TilePlace within = block_.corner(job_);
    within.row += warp_ * kWarpRows;
    const int row = piece.place.row * schedule.tile_rows + within.row;
    const int column = piece.place.column * schedule.tile_columns + within.column;
    if (row >= job_.g.m || column >= job_.g.n) return;
    if (piece.slot >= 0) {
      const tiles::Output<T, false, float> edges{nullptr, 0, job_.g.m - row, job_.g.n - column};
      return job_.partials.store(piece.slot, within.row, within.column, edges, sums_);
    }
    if constexpr (HasOutbox) {
      outbox_.take(sums_.values, job_.g.alpha, row, column);
    } else {
      job_.g.with_c([&](auto c) { tiles::store_sums(c.from(row, column), sums_); });
    }
  }

  const Job<T>& job_;
  Block<Rows, Columns>& block_;
  int warp_ = hopper::warp_number() - kGroupWarps;
  bool releases_ = threadIdx.x % 32 < (job_.is_paired() ? 2 : 1);
  typename Shared::Stages::Place place_;
  WarpSums<Columns> sums_ = {};
  Outbox<T, Columns> outbox_;
};

template <class T, int Rows, int Columns>
__device__ inline void consume(const Job<T>& job, Block<Rows, Columns>& block) {
  block.ring.init(1, block.kWarps * (job.is_paired() ? 2 : 1), kGroupWarps);
  block.meet(job);
  if constexpr (Block<Rows, Columns>::kMovesRegisters) hopper::grow_registers<232>();
  if constexpr (Columns % kBoxColumns == 0) {
    if (job.engine_stores_c) return Consumer<T, Rows, Columns, true>(job, block).run();
  }
  Consumer<T, Rows, Columns, false>(job, block).run();
}

template <class T, int Rows, int Columns>
__global__ void __launch_bounds__(Block<Rows, Columns>::kThreads, 1)
    matmul_wgmma(const __grid_constant__ Job<T> job) {
  auto& block = hopper::kept_in_register(
      hopper::aligned_for_swizzle<Block<Rows, Columns>>(gemmlab::dynamic_shared<unsigned char>()));
  hopper::let_next_kernel_start();
  if (hopper::warp_number() < kGroupWarps) {
    produce(job, block);
  } else {
    consume(job, block);
  }
  // Neither block may end while the other can still signal it.
  if (job.is_paired()) hopper::meet_cluster();
}

template <class T>
__global__ void __launch_bounds__(tiles::kAddingThreads)
    matmul_wgmma_sum(tiles::PartialSumsOf<float> partials, tiles::NarrowGemm<T> g) {
  g.with_c([&](auto c) {
    tiles::add_partial_sums(partials, c, [] { hopper::wait_for_previous_kernel(); });
  });
}

}  // namespace wgmma
