// Step 8. Runs the fastest of our kernels for this shape and device. auto/choice.hpp has the rule.
// gemmlab: step=8
#include <gemmlab/gemm.hpp>

#include "auto/choice.hpp"
#include "tiles/scaled.hpp"

namespace {

template <class T, class Bias>
gemmlab::Launch<gemmlab::Product> best_launch(const gemmlab::Product& planned,
                                              const gemmlab::Params& params) {
  automatic::Choice choice = automatic::choose<T, Bias>(planned, params["native"] != 0);
  choice.launch.report = [name = choice.name, report = choice.launch.report] {
    gemmlab::Fields fields = report ? report() : gemmlab::Fields{};
    fields.emplace(fields.begin(), "chosen", name);
    return fields;
  };
  return choice.launch;
}

template <class T, class Out = T>
auto variant() {
  // No kernel of ours takes a batch of 8-bit matrices. All 8-bit types rank alike, so in the
  // choice `signed char` stands for them.
  constexpr bool kIs8Bit = gemmlab::kIs8Bit<T>;
  using Operands = std::conditional_t<
      kIs8Bit, gemmlab::Fused<gemmlab::ScaledGemm<T, Out>>,
      std::conditional_t<gemmlab::kIsComplex<T>, gemmlab::Batched<gemmlab::ComplexGemm<T>>,
                         gemmlab::FullGemm<T, Out>>>;
  return gemmlab::Variant<Operands>{
      {.name = "matmul_auto",
       .summary = "The fastest of our kernels for this shape and device",
       .params = {{"native", 0, {}, true}},
       .kernel_regex = "matmul_",
       .layouts = kIs8Bit ? tiles::layouts_of_8_bits() : tiles::any_order_of_a_and_b()},
      best_launch<std::conditional_t<kIs8Bit, signed char, T>, gemmlab::BiasOf<T, Out>>};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();
const auto c128 = variant<gemmlab::Complex<double>>();
const auto c64 = variant<gemmlab::Complex<float>>();
const bool halves =
    gemmlab::for_each_16_bit_form([]<class T, class Out>(T, Out) { return variant<T, Out>(); });
const bool bytes =
    gemmlab::for_each_8_bit_form([]<class T, class Out>(T, Out) { return variant<T, Out>(); });

}  // namespace
