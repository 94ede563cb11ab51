// The rule by which matmul_auto, and the BLAS library, pick one of our kernels.
#pragma once

#include <gemmlab/gemm.hpp>

#include <gemmlab/second_pass.hpp>

#include "../complex/as_real.hpp"
#include "../complex/plain.hpp"
#include "../models/complex.hpp"
#include "../models/direct.hpp"
#include "../models/hopper.hpp"
#include "../models/int8.hpp"
#include "../tiles/lines.hpp"
#include "../tiles/repack.hpp"

namespace automatic {

struct Candidate {
  std::string name;
  double cycles = INFINITY;      // It stays infinite if the kernel has no time model.
  double worst_cycles = cycles;  // on the data that suit it least
  bool takes_real_form = false;  // of a complex product
  bool is_native = true;         // and not the INT8 route
};

struct Choice : Candidate {
  gemmlab::Launch<gemmlab::Product> launch;
};

// They multiply floats on the FP64 units, which only pays if those are fast.
template <class T>
bool has_hopper_kernels(const std::string& arch, const models::Card& card) {
  return arch == "sm_90" && (!std::is_same_v<T, float> || card.fp64_slowdown <= 1);
}

// The INT8 route must be clearly ahead, since some data make it fall back to native arithmetic.
template <class T>
void rank_int8_route(std::vector<Candidate>& ranked, const gemmlab::LayoutShape& shape,
                     const models::Card& card) {
  constexpr double kInt8Handicap = 1.02;
  const models::Int8<T> int8(shape, card);
  if (std::isinf(ranked.front().cycles) || int8.parts_to_try(0).empty()) return;
  const double cycles = models::fastest_way(int8).cycles * kInt8Handicap;
  const auto slower = std::ranges::upper_bound(ranked, cycles, {}, &Candidate::cycles);
  // If those ahead of it decline, memory is short or the build lacks the Hopper kernels.
  if (slower != ranked.end() && std::isfinite(slower->cycles))
    ranked.insert(slower, {.name = "matmul_ozaki",
                           .cycles = cycles,
                           .worst_cycles = int8.refused_cycles(),
                           .is_native = false});
}

// Ranks the native kernels by their modelled times. matmul_hopper takes any shape, so it comes
// last.
template <class T>
std::vector<Candidate> ranking_on_hopper(const gemmlab::LayoutShape& shape,
                                         const models::Card& card) {
  if (direct::is_matrix_vector(shape) || direct::is_outer_product(shape))
    return {{"matmul_direct"}};
  const Candidate direct{"matmul_direct",
                         models::fastest_way(models::Direct<T>(shape, card)).cycles};
  const Candidate tiled{"matmul_hopper",
                        models::fastest_way(models::Hopper<T>(shape, card)).cycles};
  if (direct.cycles > tiled.cycles) return {tiled};
  return {direct, tiled};
}

// Lists the best kernel first. A later one stands in if an earlier one declines, for example for
// lack of memory.
template <class T>
std::vector<Candidate> ranking(const gemmlab::LayoutShape& shape, bool is_native,
                               const std::string& arch, const models::Card& card) {
  std::vector<Candidate> ranked;
  if (has_hopper_kernels<T>(arch, card)) ranked = ranking_on_hopper<T>(shape, card);
  if (!ranked.empty() && !is_native) rank_int8_route<T>(ranked, shape, card);
  if (std::is_same_v<T, double> && gemmlab::is_among(arch, gemmlab::archs_with_mma_f64()))
    ranked.push_back({"matmul_mma"});
  if (gemmlab::is_among(arch, gemmlab::archs_with_mfma_f64())) ranked.push_back({"matmul_mfma"});
  // The large tiles of matmul_regtile would leave most of a card idle on a small C.
  if (1.0 * shape.m * shape.n >= 768.0 * 768) ranked.push_back({"matmul_regtile"});
  ranked.push_back({"matmul_fast"});
  ranked.push_back({"matmul_naive"});  // it needs no workspace in any layout
  return ranked;
}

// The real kernels compete too, as they can cut k. They pay for a copy of B.
template <class T>
  requires gemmlab::kIsComplex<T>
std::vector<Candidate> ranking(const gemmlab::LayoutShape& shape, bool is_native,
                               const std::string& arch, const models::Card& card) {
  std::vector<Candidate> ranked =
      ranking<gemmlab::PartOf<T>>(as_real::shape_for<T>(shape), true, arch, card);
  for (Candidate& candidate : ranked) {
    candidate.worst_cycles = candidate.cycles += models::unpairing_cycles<T>(shape, card);
    candidate.takes_real_form = true;
  }
  if (has_hopper_kernels<gemmlab::PartOf<T>>(arch, card)) {
    const double cycles = models::fastest_way(models::Complex<T>(shape, card)).cycles;
    ranked.insert(
        std::ranges::find_if(ranked, [&](const Candidate& real) { return real.cycles > cycles; }),
        {"matmul_complex", cycles});
  }
  if (!is_native) rank_int8_route<T>(ranked, shape, card);
  return ranked;
}

// Each of these declines an architecture that is not its own.
template <class T>
  requires gemmlab::kIs16Bit<T>
std::vector<Candidate> ranking(const gemmlab::LayoutShape& /*shape*/, bool /*is_native*/,
                               const std::string& /*arch*/, const models::Card& /*card*/) {
  return {{"matmul_wgmma"}, {"matmul_mma"}, {"matmul_mfma"}, {"matmul_naive"}};
}

template <class T>
  requires gemmlab::kIs8Bit<T>
std::vector<Candidate> ranking(const gemmlab::LayoutShape& /*shape*/, bool /*is_native*/,
                               const std::string& /*arch*/, const models::Card& /*card*/) {
  return {{"matmul_wgmma"}, {"matmul_mfma"}, {"matmul_scaled"}};
}

// Whether matmul_batched is faster than the Hopper kernels, as measured on an H200. Those need
// tiles that are mostly full, or a long k, and in 16 bits they must copy unaligned operands first.
template <class T>
bool suits_batched_kernel(const gemmlab::Shape& shape) {
  constexpr bool kIs16Bit = gemmlab::kIs16Bit<T>;
  const double entries = 1.0 * shape.m * shape.n;
  if (entries <= 8 * 8) return true;
  if (shape.k > (kIs16Bit && entries <= 16 * 16 ? 256 : 128)) return false;
  const int side =
      kIs16Bit ? (tiles::rows_are_aligned<T>(shape) ? 49 : 120) : (shape.k > 48 ? 32 : 49);
  return entries <= side * side || std::min(shape.m, shape.n) <= 16;
}

// Each takes a whole batch in one launch, and declines a type or an architecture that is not its
// own.
template <class T>
std::vector<Candidate> ranking_for_batch(const gemmlab::Shape& shape, const std::string& arch,
                                         const models::Card& card) {
  std::vector<Candidate> ranked;
  if (has_hopper_kernels<T>(arch, card)) {
    if (suits_batched_kernel<T>(shape)) return {{"matmul_batched"}};
    ranked.push_back({gemmlab::kIs16Bit<T> ? "matmul_wgmma" : "matmul_hopper"});
  }
  if (std::max(shape.m, shape.n) > 64)
    ranked.insert(ranked.end(), {{"matmul_mma"}, {"matmul_mfma"}});
  ranked.push_back({"matmul_batched"});
  return ranked;
}

// A kernel that reads only row-major operands gets copies of the others, and one that knows no bias
// or activation is followed by a pass that applies them. `Bias` is the product's BiasOf type.
template <class T, class Bias>
gemmlab::Launch<gemmlab::Product> launch_with_help(const std::string& name,
                                                   const gemmlab::Product& planned) {
  const std::vector<gemmlab::VariantEntry>& variants = gemmlab::this_module().variants;
  const auto found = std::ranges::find_if(variants, [&](const gemmlab::VariantEntry& variant) {
    return variant.info.name == name && variant.dtype == planned.a.type.name();
  });
  const auto make = [&](const gemmlab::Product& given) { return gemmlab::launch_of(name, given); };
  if (found == variants.end()) return make(planned);
  const auto in_any_layout = [&](const gemmlab::Product& given) {
    return given.layout().is_served_by(found->info.layouts)
               ? make(given)
               : tiles::launch_on_copies<T>(given, {"rrr"}, make);
  };
  return found->info.extras.bias ? in_any_layout(planned)
                                 : gemmlab::with_second_pass<Bias>(planned, in_any_layout);
}

template <class T>
std::vector<Candidate> ranking_for(const gemmlab::Product& planned, bool is_native) {
  const std::string arch = gemmlab::device_arch();
  const models::Card card = models::Card::current();
  if (planned.batch_count == 1) return ranking<T>(planned.shape(), is_native, arch, card);
  std::vector<Candidate> ranked =
      ranking_for_batch<gemmlab::PartOf<T>>(as_real::shape_for<T>(planned.shape()), arch, card);
  for (Candidate& candidate : ranked) candidate.takes_real_form = gemmlab::kIsComplex<T>;
  return ranked;
}

// It needs no workspace and no alignment, and takes any sizes.
template <class T>
Choice plain_complex() {
  return {{"matmul_plain_complex"}, {as_real::multiply_plainly<T>}};
}

// C must be row-major. `is_native` rules out the INT8 route.
template <class T, class Bias = T>
Choice choose(const gemmlab::Product& planned, bool is_native) {
  using Real = gemmlab::PartOf<T>;
  if constexpr (gemmlab::kIsComplex<T>) {
    if (!as_real::has_real_form(planned)) return plain_complex<T>();
  }
  std::string refusal;
  for (const Candidate& candidate : ranking_for<T>(planned, is_native)) {
    const auto make = [&](const gemmlab::Product& given) {
      return launch_with_help<Real, gemmlab::PartOf<Bias>>(candidate.name, given);
    };
    try {
      if constexpr (gemmlab::kIsComplex<T>) {
        if (candidate.takes_real_form)
          return {candidate, as_real::Plan<Real>(planned).launch(make)};
      }
      return {candidate, make(planned)};
    } catch (const gemmlab::Declined& declined) {
      refusal = declined.what();
    }
  }
  if constexpr (gemmlab::kIsComplex<T>) return plain_complex<T>();
  throw gemmlab::Declined(refusal);
}

}  // namespace automatic
