// Launches the 16-bit or the 8-bit kernel with one tiling. The pitches of A and B must be multiples
// of 16 bytes.
#pragma once

#include "kernel.hpp"

namespace wgmma {

// T is the type of C, unless that is wide.
template <class T, class Arguments = Job<T>>
class Launcher {
 public:
  // `Tile` is that of the tiling.
  template <BlockTile Tile, bool Fuses>
  static Launcher with_tile(const gemmlab::Product& planned, const Tiling& tiling) {
    return with_kernel<Block<Tile.rows, Tile.columns>>(
        matmul_wgmma<T, Tile.rows, Tile.columns, Fuses>, planned, tiling);
  }

  template <class Shared>
  static Launcher with_kernel(void (*function)(Arguments), const gemmlab::Product& planned,
                              const Tiling& tiling) {
    gemmlab::allow_dynamic_shared(function, Shared::shared_bytes(true));
    return Launcher(
        {function, Shared::kThreads, Shared::shared_bytes(true), Shared::shared_bytes(false)},
        planned, tiling);
  }

  [[nodiscard]] std::size_t workspace_bytes() const { return owner_.bytes; }

  void operator()(const gemmlab::Product& product, hipStream_t stream) const {
    const auto g = tiles::with_either_c<T>(product);
    const bool has_wide_c = tiles::has_wide_c(product);
    const tiles::PartialSums<float>& partials = owner_.partials;
    const auto operands = gemmlab::LayoutGemm<typename Arguments::Operand>::of(product);
    const auto rows = tiles::rows_of_a(operands), columns = tiles::columns_of_b(operands);
    const Feed a = Feed::of(rows, g.stride_a != 0 ? g.batch_count : 1, tiling_.tile().rows,
                            tiling_.shares == Shares::kA, g.n);
    const Feed b = Feed::of(columns, g.stride_b != 0 ? g.batch_count : 1, tiling_.tile().columns,
                            tiling_.shares == Shares::kB, g.m);
    const bool tma_stores_c = partials.schedule.whole_tiles > 0 && !has_wide_c &&
                              (g.ldc | g.n) % tiles::Packet<T>::kSize == 0;
    const Job<T> job{a,
                     b,
                     tma_stores_c,
                     1.0 * g.batch_count * g.m * g.n * sizeof(T) > kCachedBytes,
                     has_wide_c,
                     partials,
                     g,
                     hopper::map_with_boxes_of(rows, {g.batch_count, g.stride_a}, a.box_rows),
                     hopper::map_with_boxes_of(columns, {g.batch_count, g.stride_b}, b.box_rows),
                     tma_stores_c ? hopper::map_of_c(g, kWarpRows) : CUtensorMap()};
    // Leaving out the buffers for C frees shared memory, so the kernel that adds the partial sums
    // can start early.
    const bool needs_boxes =
        product.a.type.is_8_bit() ? partials.schedule.whole_tiles > 0 : tma_stores_c;
    const std::size_t shared_bytes =
        needs_boxes ? kernel_.shared_bytes : kernel_.bytes_without_boxes;
    const unsigned cluster_blocks = tiling_.cluster_blocks();
    const unsigned blocks = cluster_blocks * std::min(clusters_, partials.schedule.pieces());
    hopper::launch(kernel_.function, {blocks, kernel_.threads, shared_bytes, false, cluster_blocks},
                   stream, Arguments::of(job, product));
    if (partials.schedule.slots() == 0) return;
    hopper::launch(product.is_fused() ? matmul_wgmma_sum<T, true> : matmul_wgmma_sum<T, false>,
                   {partials.grid(), partials.block()}, stream, partials, g, has_wide_c);
  }

 private:
  struct Kernel {
    void (*function)(Arguments);
    unsigned threads;
    std::size_t shared_bytes, bytes_without_boxes;
  };

  Launcher(const Kernel& kernel, const gemmlab::Product& planned, const Tiling& tiling)
      : tiling_(tiling),
        kernel_(kernel),
        owner_(tiling.schedule(in_16_bit_units(planned), planned.batch_count, clusters_)) {}

  Tiling tiling_;
  Kernel kernel_;
  int clusters_ = hopper::resident_clusters(kernel_.function, kernel_.threads, kernel_.shared_bytes,
                                            tiling_.cluster_blocks());
  tiles::PartialSumsOwner<float> owner_;
};

}  // namespace wgmma
