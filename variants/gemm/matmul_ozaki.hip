// Step 7. FP64 and FP32 results from the INT8 tensor cores, by the Ozaki scheme II of Ozaki, Uchino
// and Imamura: scale the operands to long integers, multiply them exactly modulo a few small
// numbers, and rebuild the product by the Chinese remainder theorem. This is not native arithmetic.
// Data that it cannot hold go to the native kernel, and that is decided on the device.
// gemmlab: step=7 backends=cuda arch=sm_90
#include <gemmlab/gemm.hpp>

#include "hopper/fp64/native_gemm.hpp"
#include "models/int8.hpp"
#include "ozaki/decider.hpp"
#include "ozaki/products.hpp"
#include "ozaki/reconstruction.hpp"
#include "ozaki/survey.hpp"

namespace {

template <class T>
using Operands = gemmlab::Fused<gemmlab::LayoutGemm<T>>;

template <class T>
ozaki::Plan<T> plan_for(const gemmlab::LayoutShape& shape) {
  const models::Card card = models::Card::current();
  const models::Int8<T> model(shape, card);
  const double dense_cycles = models::fastest_way(model).cycles;
  ozaki::Costs costs = model.costs();
  // Where even dense data gain nothing, this kernel was asked for by name. It then takes every tile
  // that it can, whatever that costs.
  if (dense_cycles > models::fastest_way(models::Hopper<T>(shape, card)).cycles) {
    costs.native_a_tile = 1000 * dense_cycles;
    return {shape, costs, {.stride = 1}};
  }
  return {shape, costs, model.affordable_proof()};
}

template <class T>
class OzakiGemm {
 public:
  explicit OzakiGemm(const gemmlab::LayoutShape& shape)
      : plan_(plan_for<T>(shape)),
        bytes_(plan_.lay_out(0)),
        memory_(gemmlab::workspace<char>(bytes_)),
        proof_blocks_(hopper::BytePipeline::resident_blocks(ozaki::matmul_ozaki_proof<T>)),
        product_blocks_(hopper::BytePipeline::resident_blocks(ozaki::matmul_ozaki_products<T>)),
        native_(Native::template with_tile<kNativeTile, true>(shape)) {
    plan_.lay_out(reinterpret_cast<std::uintptr_t>(memory_.get()));
  }

  // A step that the guard's decision makes needless ends at once.
  void operator()(const Operands<T>& g, hipStream_t stream) const {
    using namespace ozaki;
    using hopper::launch;
    Plan<T> plan = plan_;
    plan.sides[0] = tiles::rows_of_a(g);
    plan.sides[1] = tiles::columns_of_b(g);
    constexpr std::size_t kRingBytes = BytePipeline::Stages::kSharedBytes;
    const auto over_patches = [&](auto kernel, int stride) {
      const Patches patches = plan.patches(stride);
      launch(kernel,
             {std::min(patches.count, kPatchBlocks<T> * plan.multiprocessors), kPatchThreads},
             stream, plan, patches);
    };
    launch(matmul_ozaki_survey<T>,
           {.grid = dim3(plan.lines() / kSurveyedLines * survey_blocks_),
            .block = kPatchThreads,
            .starts_early = false,
            .cluster_blocks = survey_blocks_},
           stream, plan, survey_blocks_);
    launch(matmul_ozaki_decision<T>, {plan.lines() / kTileSide, kDecidingThreads}, stream, plan);
    if (plan.proof.stride != 0) {
      over_patches(matmul_ozaki_sizes<T>, plan.proof.stride);
      launch(matmul_ozaki_proof<T>, {proof_blocks_, kProductThreads, kRingBytes}, stream, plan);
      launch(matmul_ozaki_second_decision<T>, {1, kDecidingThreads}, stream, plan);
    }
    over_patches(matmul_ozaki_residues<T>, 1);
    launch(matmul_ozaki_products<T>, {product_blocks_, kProductThreads, kRingBytes}, stream, plan);
    launch(matmul_ozaki_results<T>, {rebuilding_blocks(plan), kRebuildingThreads}, stream, plan,
           tiles::output_of<T>(g));
    native_({g}, stream, {plan.findings, plan.order});
  }

  [[nodiscard]] gemmlab::Fields report() const {
    ozaki::Findings findings{};
    gemmlab::check(hipMemcpy(&findings, plan_.findings, sizeof findings, hipMemcpyDeviceToHost));
    const double native_share = 1 - 1.0 * findings.accepted_tiles / plan_.grid.count();
    return {{"path", native_share == 0   ? "int8"
                     : native_share == 1 ? "native"
                                         : "mixed"},
            {"moduli", findings.moduli},
            {"native_share", native_share},
            {"workspace_bytes", static_cast<std::int64_t>(bytes_ + native_.workspace_bytes())}};
  }

 private:
  static constexpr auto kNativeTile =
      hopper::block_tile(ozaki::kNativeTileSide, ozaki::kNativeTileSide, 1);
  using Native = hopper::NativeGemm<T, ozaki::Leftovers>;

  ozaki::Plan<T> plan_;
  std::size_t bytes_;
  std::shared_ptr<char> memory_;
  unsigned survey_blocks_ = ozaki::blocks_of_a_survey(plan_.k_blocks);
  int proof_blocks_, product_blocks_;
  Native native_;
};

template <class T>
gemmlab::Launch<Operands<T>> make_launch(const gemmlab::LayoutShape& shape,
                                         const gemmlab::Params& /*params*/) {
  const OzakiGemm<T> gemm(shape);
  return {gemm, [gemm] { return gemm.report(); }};
}

template <class T>
gemmlab::Variant<Operands<T>> variant() {
  return {{.name = "matmul_ozaki",
           .summary = "FP64 and FP32 from INT8 tensor cores (Ozaki scheme II), with a guard",
           .limits = {.archs = {"sm_90"}},
           .layouts = tiles::any_order_of_a_and_b()},
          make_launch<T>};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();

}  // namespace
