// The warpgroup that fills the ring.
#pragma once

#include "block.hpp"

namespace wgmma {

// Stands in for the ScaleFeed that 8-bit operands have.
struct NoScales {
  template <class T>
  __device__ NoScales(const Job<T>& /*job*/, int /*row*/, int /*column*/) {}
  __device__ static unsigned tma_bytes() { return 0; }
  __device__ static void fetch(char& /*to*/, int /*step*/, hopper::Barrier& /*landed*/) {}
};

// `job` is the part of the kernel's `arguments` that both kernels have.
template <class Scales = NoScales, class Arguments, class T, class Shared>
__device__ inline void produce(const Arguments& arguments, const Job<T>& job, Shared& block) {
  const int warp = hopper::warp_number();
  if (warp < (job.tma_stores_c ? 3 : 2) && hopper::is_elected())
    hopper::prefetch_map((&job.map_of_a)[warp]);
  if constexpr (Shared::kMovesRegisters) hopper::shrink_registers<40>();
  const tiles::Schedule& schedule = job.partials.schedule;
  const tiles::TilePlace corner = block.corner(job);
  hopper::Producer<typename Shared::Stages, kGroupWarps> producer(block.ring, warp);
  int round = 0;
  job.for_each_piece([&](const tiles::Piece& piece) {
    const int row = piece.place.row * schedule.tile_rows + corner.row;
    const int column = piece.place.column * schedule.tile_columns + corner.column;
    const Scales scales(arguments, row, column);
    // Waiting this late lets the work above overlap the consumers' setup of the barriers.
    if (round == 0) block.meet(job);
    // Every other tile runs through k backwards, so it starts on the data that L2 still holds.
    const bool goes_back = round++ % 2 == 1;
    producer.fill(
        piece.first_step, piece.end_step, [&](auto& stage, hopper::Barrier& landed, int step) {
          const int turn = goes_back ? piece.first_step + piece.end_step - 1 - step : step;
          if (hopper::is_elected()) {
            landed.arrive_expecting(Shared::kSlices * (job.a.slice_bytes + job.b.slice_bytes) +
                                    scales.tma_bytes());
#pragma unroll 1
            for (int slice = 0; slice < Shared::kSlices; ++slice) {
              const int k0 = (turn * Shared::kSlices + slice) * Shared::kSliceDepth;
              job.b.template fetch<Shared::kIsScaled>(stage.b[slice], job.map_of_b, piece.matrix,
                                                      column, k0, job.cluster().rank(), landed);
              job.a.template fetch<Shared::kIsScaled>(stage.a[slice], job.map_of_a, piece.matrix,
                                                      row, k0, job.cluster().rank(), landed);
            }
          }
          scales.fetch(block.scales[static_cast<int>(&landed - block.ring.full)], turn, landed);
        });
  });
  // A block must not end while its partner's last releases are still on their way to it, nor a
  // thread while its copies of scales are.
  producer.fill(0, job.cluster().is_pair || Shared::kIsScaled ? Shared::kStages : 0,
                [](auto&, auto&, int) {});
}

}  // namespace wgmma
