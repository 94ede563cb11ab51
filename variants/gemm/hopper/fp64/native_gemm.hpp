// The kernel for the FP64 tensor cores. In each block one warpgroup only copies and two only
// multiply. The ring of stages is not drained between tiles, so a tile's first stages arrive while
// the previous tile's sums are being stored.
#pragma once

#include "../early_launch.hpp"
#include "../tensor_map.hpp"
#include "consumer.hpp"
#include "producer.hpp"

namespace hopper {

template <class T, int Rows, int Columns, int Teams, bool Aligned, bool Fuses, class Pieces>
__global__ void __launch_bounds__(kBlockThreads, 1)
    matmul_hopper(const __grid_constant__ NativeJob<T, Pieces> job) {
  using Plan = BlockPlan<T, block_tile(Rows, Columns, Teams), Aligned, Fuses>;
  auto& shared =
      aligned_for_swizzle<typename Plan::Shared>(gemmlab::dynamic_shared<unsigned char>());
  if (Aligned && threadIdx.x == 32) prefetch_map(job.a);
  if (Aligned && threadIdx.x == 64) prefetch_map(job.b);
  if constexpr (Plan::kHasBands) init_barriers(shared.updated, kConsumerThreads);
  shared.ring.init(Aligned ? 1 : kProducerThreads, Plan::kTeamThreads);
  if (Plan::kHasBands && threadIdx.x == 96 && job.tma_moves_c) prefetch_map(job.c);
  if constexpr (Pieces::kFromPreviousKernel) {
    let_next_kernel_start();
    wait_for_previous_kernel();
  }
  if (job.pieces.schedule(job.partials.schedule).pieces() == 0) return;
  // This test is never true. Reading the arguments here brings them into the constant cache before
  // they are needed.
  if (job.g.ldc < job.g.n || job.g.c == nullptr || job.partials.schedule.part_steps == 0) __trap();
  __syncthreads();
  let_next_kernel_start();

  // The block starts with 168 registers a thread, and the consumers' sums alone take up to 128.
  if (warp_number() < kProducerWarps) {
    shrink_registers<Aligned ? 40 : 56>();
    if constexpr (Aligned) {
      produce_by_tma<Plan>(job, shared);
    } else {
      produce_by_threads<Plan>(job, shared.ring);
    }
  } else {
    grow_registers<Aligned ? 232 : 224>();
    prefetch_arguments(job.g);
    consume<Plan>(job, shared);
  }
}

template <class T, bool Fuses>
__global__ void __launch_bounds__(tiles::kAddingThreads)
    matmul_hopper_sum(tiles::PartialSums<double> partials, gemmlab::FullGemm<T> g) {
  const tiles::Piece tile = tiles::tile_to_add(partials.schedule);
  tiles::add_partial_sums(partials, tile,
                          tiles::output_of<T>(tiles::matrix_of<Fuses>(g, tile.matrix)),
                          [] { wait_for_previous_kernel(); });
}

// The same for one product, where the host does not know how many tiles are cut.
template <class T, class Pieces>
__global__ void __launch_bounds__(tiles::kAddingThreads)
    matmul_hopper_sum_of(Pieces pieces, tiles::PartialSums<double> partials,
                         gemmlab::FullGemm<T> g) {
  wait_for_previous_kernel();
  partials.schedule = pieces.schedule(partials.schedule);
  for (auto cut = static_cast<int>(blockIdx.y); cut < partials.schedule.cut_tiles();
       cut += static_cast<int>(gridDim.y)) {
    tiles::Piece tile = partials.schedule.cut_tile(cut);
    tile.place = pieces.place(tile.place);
    tiles::add_partial_sums(partials, tile, tiles::output_of<T>(g), [] {});
  }
}

// At a very short k the time goes to writing C, which some multiprocessors do faster than others.
// So each block ends after about eight tiles, and the faster multiprocessors run more blocks.
inline int blocks_for(const tiles::Schedule& schedule, int multiprocessors) {
  const int rounds = schedule.steps > 2 ? 1 : (schedule.pieces() / multiprocessors + 4) / 8;
  return std::min(schedule.pieces(), std::max(1, rounds) * multiprocessors);
}

template <class T, class Pieces = EveryPiece>
class NativeGemm {
 public:
  template <BlockTile Tile, bool Fuses>
  static NativeGemm with_tile(const gemmlab::Shape& shape, int matrices = 1, int parts = 1) {
    return tiles::rows_are_aligned<T>(shape)
               ? NativeGemm(BlockPlan<T, Tile, true, Fuses>(), shape, matrices, parts)
               : NativeGemm(BlockPlan<T, Tile, false, Fuses>(), shape, matrices, parts);
  }

  [[nodiscard]] std::size_t workspace_bytes() const { return owner_.bytes; }

  void operator()(const gemmlab::FullGemm<T>& g, hipStream_t stream, Pieces pieces = {}) const {
    const tiles::PartialSums<double>& partials = owner_.partials;
    Job job{pieces, band_rows_ > 0, partials, g, {}, {}, {}};
    if (aligned_) {
      job.a = map_of(tiles::rows_of_a(g), {g.batch_count, g.stride_a}, partials.schedule.tile_rows);
      job.b = map_of(tiles::columns_of_b(g), {g.batch_count, g.stride_b},
                     partials.schedule.tile_columns);
    }
    if (job.tma_moves_c) job.c = map_of_c(g, band_rows_);
    launch(kernel_, {blocks_, kBlockThreads, shared_bytes_, Pieces::kFromPreviousKernel}, stream,
           job);
    if constexpr (Pieces::kFromPreviousKernel) {
      constexpr unsigned kTilesAtOnce = 16;
      const dim3 grid(partials.tile_entries() / 2 / tiles::kAddingThreads, kTilesAtOnce);
      launch(matmul_hopper_sum_of<T, Pieces>, {grid, tiles::kAddingThreads}, stream, pieces,
             partials, g);
    } else if (partials.schedule.slots() > 0) {
      launch(sum_kernel_, {partials.grid(), partials.block()}, stream, partials, g);
    }
  }

 private:
  using Job = NativeJob<T, Pieces>;

  template <class Plan>
  NativeGemm(Plan /*plan*/, const gemmlab::Shape& shape, int matrices, int parts)
      : kernel_(matmul_hopper<T, Plan::kRows, Plan::kColumns, Plan::kTeams, Plan::kAligned,
                              Plan::kFuses, Pieces>),
        sum_kernel_(matmul_hopper_sum<T, Plan::kFuses>),
        shared_bytes_(Plan::kSharedBytes),
        aligned_(Plan::kAligned),
        band_rows_(Plan::kHasBands && tma_can_move_c<T>(shape) ? Plan::kBandRows : 0),
        owner_(tiles::Schedule::over(shape, matrices, Plan::kRows, Plan::kColumns,
                                     gemmlab::multiprocessors(), parts),
               Pieces::kFromPreviousKernel ? tiles::kMostRoundsOfParts * gemmlab::multiprocessors()
                                           : 0),
        blocks_(Pieces::kFromPreviousKernel
                    ? gemmlab::multiprocessors()
                    : blocks_for(owner_.partials.schedule, gemmlab::multiprocessors())) {
    gemmlab::allow_dynamic_shared(kernel_, shared_bytes_);
  }

  void (*kernel_)(Job);
  void (*sum_kernel_)(tiles::PartialSums<double>, gemmlab::FullGemm<T>);
  std::size_t shared_bytes_;
  bool aligned_;
  int band_rows_;  // 0 if the threads load and store C themselves
  tiles::PartialSumsOwner<double> owner_;
  int blocks_;
};

}  // namespace hopper
