// Step 7. FP64 and FP32 results from the INT8 tensor cores, by the Ozaki scheme II of Ozaki, Uchino
// and Imamura: scale the operands to long integers, multiply them exactly modulo a few small
// numbers, and rebuild the product by the Chinese remainder theorem. This is not native arithmetic.
// Data that it cannot hold go to the native kernel, and that is decided on the device.
// gemmlab: step=7 backends=cuda arch=sm_90
#include <gemmlab/gemm.hpp>

#include "hopper/native_gemm.hpp"
#include "ozaki/reconstruction.hpp"
#include "ozaki/residues.hpp"

namespace {

// Lists the tiles of C that the guard refused, which the native kernel must compute. If the guard
// did not run or gave up, that is all of C.
struct RefusedTiles {
  static constexpr bool kFromPreviousKernel = true;

  ozaki::Findings findings;

  [[nodiscard]] __device__ bool all() const {
    return findings.flags == nullptr || findings.flags->gave_up != 0;
  }
  [[nodiscard]] __device__ int count(const tiles::Schedule& schedule) const {
    return all() ? schedule.pieces() : 4 * findings.flags->refused_tiles;
  }
  // Each refused tile of 256 x 256 is four of the native kernel's tiles.
  [[nodiscard]] __device__ tiles::Piece at(const tiles::Schedule& schedule, int index) const {
    if (all()) return schedule.piece(index);
    const tiles::TilePlace tile = findings.grid.place(findings.refused[index / 4]);
    return {{2 * tile.row + index % 2, 2 * tile.column + index / 2 % 2}, 0, schedule.steps, -1};
  }
};

template <class T>
auto native_gemm(const gemmlab::Shape& shape, int parts) {
  return hopper::NativeGemm<T, RefusedTiles>::template with_tile<128, 128>(shape, parts);
}

template <class T>
class OzakiGemm {
 public:
  explicit OzakiGemm(const gemmlab::Shape& shape)
      : plan_(shape),
        bytes_(plan_.lay_out(0)),
        memory_(gemmlab::workspace<char>(bytes_)),
        proof_blocks_(hopper::BytePipeline::resident_blocks(ozaki::matmul_ozaki_proof<T>)),
        product_blocks_(hopper::BytePipeline::resident_blocks(ozaki::matmul_ozaki_products<T>)),
        native_(native_gemm<T>(shape, 1)) {
    plan_.lay_out(reinterpret_cast<std::uintptr_t>(memory_.get()));
  }

  void operator()(const gemmlab::LayoutGemm<T>& g, hipStream_t stream) const {
    using namespace ozaki;
    using hopper::launch;
    Plan<T> plan = plan_;
    plan.sides[0].lines = tiles::rows_of_a(g);
    plan.sides[1].lines = tiles::columns_of_b(g);
    constexpr std::size_t kRingBytes = BytePipeline::Stages::kSharedBytes;
    launch(matmul_ozaki_clear,
           {.grid = gemmlab::ceil_div(plan.cleared_words, kLineThreads),
            .block = kLineThreads,
            .starts_early = false},
           stream, reinterpret_cast<uint4*>(plan.findings.flags), plan.cleared_words);
    const int patches = plan.padded_lines() / kLinesPerBlock * plan.k_blocks;
    launch(matmul_ozaki_residues<T, 0>, {std::min(patches, residue_blocks_), kLineThreads}, stream,
           plan);
    launch(matmul_ozaki_residues<T, 1>, {std::min(patches, residue_blocks_), kLineThreads}, stream,
           plan);
    launch(matmul_ozaki_proof<T>, {proof_blocks_, kProductThreads, kRingBytes}, stream, plan);
    launch(matmul_ozaki_products<T>, {product_blocks_, kProductThreads, kRingBytes}, stream, plan);
    launch(matmul_ozaki_results<T>, {plan.findings.grid.count() * kBlocksATile, kRebuildingThreads},
           stream, plan, tiles::Output<T>::of(g));
    native_(g, stream, {plan.findings});
  }

  [[nodiscard]] gemmlab::Fields report() const {
    ozaki::Findings::Flags flags{};
    gemmlab::check(hipMemcpy(&flags, plan_.findings.flags, sizeof flags, hipMemcpyDeviceToHost));
    const double native_share =
        flags.gave_up != 0 ? 1 : 1.0 * flags.refused_tiles / plan_.findings.grid.count();
    return {{"path", native_share == 0   ? "int8"
                     : native_share == 1 ? "native"
                                         : "mixed"},
            {"moduli", native_share == 1 ? 0 : plan_.bases[flags.needs_proof].count},
            {"native_share", native_share},
            {"workspace_bytes", static_cast<std::int64_t>(bytes_)}};
  }

 private:
  ozaki::Plan<T> plan_;
  std::size_t bytes_;
  std::shared_ptr<char> memory_;
  int residue_blocks_ = ozaki::kResidueBlocks<T> * gemmlab::multiprocessors();
  int proof_blocks_, product_blocks_;
  hopper::NativeGemm<T, RefusedTiles> native_;
};

template <class T>
gemmlab::Launch<gemmlab::LayoutGemm<T>> make_launch(const gemmlab::LayoutShape& shape,
                                                    const gemmlab::Params& /*params*/) {
  if (shape.k < ozaki::kShallowest || shape.k > ozaki::kDeepest) {
    return {native_gemm<T>(shape, shape.k > ozaki::kDeepest ? gemmlab::multiprocessors() : 1), [] {
              return gemmlab::Fields{{"path", "native"}, {"moduli", 0}, {"native_share", 1.0}};
            }};
  }
  constexpr double kMostTiles = 1e7;  // keeps every index within 32 bits
  if ((shape.m / 256.0 + 1) * (shape.n / 256.0 + 1) > kMostTiles || 1.0 * shape.m + shape.n > 2e9)
    throw gemmlab::Declined("C has too many tiles");
  const OzakiGemm<T> gemm(shape);
  return {gemm, [gemm] { return gemm.report(); }};
}

template <class T>
gemmlab::Variant<gemmlab::LayoutGemm<T>> variant() {
  return {{.name = "matmul_ozaki",
           .summary = "FP64 and FP32 from INT8 tensor cores (Ozaki scheme II), with a guard",
           .limits = {.archs = {"sm_90"}},
           .layouts = tiles::any_order_of_a_and_b()},
          make_launch<T>};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();

}  // namespace
