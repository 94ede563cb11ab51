// Launches the steps of the INT8 route, and then the native kernel on the tiles that are left.
#pragma once

#include <gemmlab/gemm.hpp>

#include "../complex/as_real.hpp"
#include "../hopper/fp64/native_gemm.hpp"
#include "../models/int8.hpp"
#include "decider.hpp"
#include "products.hpp"
#include "reconstruction.hpp"
#include "survey.hpp"

namespace ozaki {

template <class T>
using Operands = std::conditional_t<gemmlab::kIsComplex<T>, gemmlab::ComplexGemm<T>,
                                    gemmlab::Fused<gemmlab::LayoutGemm<T>>>;

template <class T>
Plan<T> plan_for(const gemmlab::LayoutShape& shape) {
  const models::Card card = models::Card::current();
  const models::Int8<T> model(shape, card);
  const double dense_cycles = models::fastest_way(model).cycles;
  Costs costs = model.costs();
  // Where even dense data gain nothing, this kernel was asked for by name. It then takes every tile
  // that it can, whatever that costs.
  const models::Hopper<gemmlab::PartOf<T>> native(as_real::shape_for<T>(shape), card);
  if (dense_cycles >
      models::fastest_way(native).cycles + models::unpairing_cycles<T>(shape, card)) {
    costs.native_a_tile = 1000 * dense_cycles;
    return {shape, costs, {.stride = 1}};
  }
  return {shape, costs, model.affordable_proof()};
}

template <class T>
class Route {
  using Real = gemmlab::PartOf<T>;

 public:
  explicit Route(const gemmlab::LayoutShape& shape)
      : plan_(plan_for<T>(shape)),
        bytes_(plan_.lay_out(0)),
        memory_(gemmlab::workspace<char>(bytes_)),
        proof_blocks_(hopper::BytePipeline::resident_blocks(matmul_ozaki_proof<T>)),
        product_blocks_(hopper::BytePipeline::resident_blocks(matmul_ozaki_products<T>)),
        native_(Native::template with_tile<kNativeTile, true>(as_real::shape_for<T>(shape))) {
    plan_.lay_out(reinterpret_cast<std::uintptr_t>(memory_.get()));
  }

  void operator()(const Operands<T>& g, hipStream_t stream) const {
    const Leftovers leftovers{plan_.findings, plan_.order, std::countr_zero(2U * kParts<T>)};
    if constexpr (gemmlab::kIsComplex<T>) {
      using RealGemm = gemmlab::LayoutGemm<Real>;
      const as_real::Plan<Real> real(g.described().without_data());
      const gemmlab::Product product = real.with_real_beta(g.described(), stream);
      take_accepted_tiles(g,
                          {tiles::output_of<Real>(RealGemm::of(real.with_c_of(product))),
                           gemmlab::parts_of(g.alpha)},
                          stream);
      // The planes are no longer needed, and are larger than the native kernel's copies.
      const gemmlab::Product copies = real.on_copies(product, reinterpret_cast<Real*>(plan_.planes),
                                                     stream, &plan_.findings->refused_tiles);
      native_(gemmlab::FullGemm<Real>::of(copies), stream, leftovers);
    } else {
      take_accepted_tiles(g, {tiles::output_of<T>(g)}, stream);
      native_({g}, stream, leftovers);
    }
  }

  [[nodiscard]] gemmlab::Fields report() const {
    Findings findings{};
    gemmlab::check(hipMemcpy(&findings, plan_.findings, sizeof findings, hipMemcpyDeviceToHost));
    const double native_share = 1.0 * findings.refused_tiles / plan_.grid.count();
    return {{"path", native_share == 0   ? "int8"
                     : native_share == 1 ? "native"
                                         : "mixed"},
            {"moduli", findings.moduli},
            {"native_share", native_share},
            {"workspace_bytes", static_cast<std::int64_t>(bytes_ + native_.workspace_bytes())}};
  }

 private:
  static constexpr auto kNativeTile = hopper::block_tile(kNativeTileSide, kNativeTileSide, 1);
  using Native = hopper::NativeGemm<Real, Leftovers>;

  // A step that the guard's decision makes needless ends at once.
  void take_accepted_tiles(const Operands<T>& g, const Results<T>& results,
                           hipStream_t stream) const {
    using hopper::launch;
    Plan<T> plan = plan_;
    plan.sides[0] = tiles::rows_of_a(g);
    plan.sides[1] = tiles::columns_of_b(g);
    if constexpr (gemmlab::kIsComplex<T>) {
      plan.conjugates[0] = g.conjugates_a;
      plan.conjugates[1] = g.conjugates_b;
    }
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
           results);
  }

  Plan<T> plan_;
  std::size_t bytes_;
  std::shared_ptr<char> memory_;
  unsigned survey_blocks_ = blocks_of_a_survey(plan_.k_patches);
  int proof_blocks_, product_blocks_;
  Native native_;
};

template <class T>
gemmlab::Launch<Operands<T>> make_launch(const gemmlab::LayoutShape& shape,
                                         const gemmlab::Params& /*params*/) {
  const Route<T> gemm(shape);
  return {gemm, [gemm] { return gemm.report(); }};
}

}  // namespace ozaki
