// Step 7. FP64 results from the INT8 tensor cores, by the Ozaki scheme II of Ozaki, Uchino and
// Imamura: scale the operands to long integers, multiply them exactly modulo 14 or 15 small
// numbers, and rebuild the product by the Chinese remainder theorem. This is not native FP64.
// Data that it cannot hold go to the native kernel, and that is decided on the device.
// gemmlab: step=7 backends=cuda arch=sm_90
#include <gemmlab/gemm.hpp>

#include "hopper/native_gemm.hpp"
#include "ozaki/reconstruction.hpp"
#include "ozaki/residues.hpp"

namespace {

using Gemm = gemmlab::Gemm<double>;

class OzakiGemm {
 public:
  explicit OzakiGemm(const gemmlab::Shape& shape)
      : plan_(first_plan(shape)),
        bytes_(ozaki::lay_out(plan_, shape, 0)),
        memory_(gemmlab::workspace<int>(bytes_ / sizeof(int))),
        product_blocks_(hopper::BytePipeline::resident_blocks(ozaki::matmul_ozaki_products)),
        native_(shape, 1, memory_.get()) {  // the plan starts with `gave_up`
    ozaki::lay_out(plan_, shape, reinterpret_cast<std::uintptr_t>(memory_.get()));
  }

  void operator()(const Gemm& g, hipStream_t stream) const {
    using namespace ozaki;
    Plan plan = plan_;
    plan.sides[0].values = g.a;
    plan.sides[1].values = g.b;
    const int lines = plan.sides[0].padded_count + plan.sides[1].padded_count;
    const auto results =
        plan.basis.count == 14 ? matmul_ozaki_results<14> : matmul_ozaki_results<15>;
    gemmlab::check(hipMemsetAsync(plan.gave_up, 0, sizeof(int), stream));
    hipLaunchKernelGGL(matmul_ozaki_norms, dim3(lines / kLinesPerBlock, plan.norm_spans),
                       kLineThreads, 0, stream, plan);
    hipLaunchKernelGGL(matmul_ozaki_shifts, lines / kBlockSide, kBlockSide, 0, stream, plan);
    hipLaunchKernelGGL(matmul_ozaki_residues, dim3(lines / kLinesPerBlock, plan.k_blocks),
                       kLineThreads, 0, stream, plan);
    // Either the next two do the work, or the last does.
    hipLaunchKernelGGL(matmul_ozaki_products, product_blocks_, kProductThreads,
                       BytePipeline::Stages::kSharedBytes, stream, plan);
    hipLaunchKernelGGL(results, tile_grid(plan).count() * kClusterBlocks * kChunksPerThread,
                       kSummingThreads, 0, stream, plan, g);
    native_(g, stream);
  }

  [[nodiscard]] gemmlab::Fields report() const {
    int gave_up = 0;
    gemmlab::check(hipMemcpy(&gave_up, plan_.gave_up, sizeof gave_up, hipMemcpyDeviceToHost));
    return {{"path", gave_up != 0 ? "native" : "int8"},
            {"moduli", gave_up != 0 ? 0 : plan_.basis.count},
            {"workspace_bytes", static_cast<std::int64_t>(bytes_)}};
  }

 private:
  static ozaki::Plan first_plan(const gemmlab::Shape& shape) {
    constexpr double kMostTiles = 1e7;  // keeps every index within 32 bits
    if ((shape.m / 256.0 + 1) * (shape.n / 256.0 + 1) > kMostTiles || 1.0 * shape.m + shape.n > 2e9)
      throw gemmlab::Declined("C has too many tiles");
    ozaki::Plan plan{};
    plan.basis = ozaki::make_basis(ozaki::moduli_for(shape));
    return plan;
  }

  ozaki::Plan plan_;
  std::size_t bytes_;
  std::shared_ptr<int> memory_;
  int product_blocks_;
  hopper::NativeGemm<128, 128> native_;
};

const gemmlab::Variant<Gemm> variant{
    {.name = "matmul_ozaki",
     .summary = "FP64 results from INT8 tensor cores (Ozaki scheme II), with a guard",
     .limits = {.archs = {"sm_90"}}},
    [](const gemmlab::Shape& shape, const gemmlab::Params&) -> gemmlab::Launch<Gemm> {
      if (shape.k < ozaki::kShallowest || shape.k > ozaki::kDeepest) {
        return {hopper::NativeGemm<128, 128>(
                    shape, shape.k > ozaki::kDeepest ? gemmlab::multiprocessors() : 1),
                [] { return gemmlab::Fields{{"path", "native"}, {"moduli", 0}}; }};
      }
      const OzakiGemm gemm(shape);
      return {gemm, [gemm] { return gemm.report(); }};
    }};

}  // namespace
