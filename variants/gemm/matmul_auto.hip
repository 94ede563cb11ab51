// Step 8. Runs the fastest of our kernels for this shape and device. auto/choice.hpp has the rule.
// gemmlab: step=8
#include <gemmlab/gemm.hpp>

#include "auto/choice.hpp"

namespace {

template <class T>
gemmlab::Launch<gemmlab::Product> best_launch(const gemmlab::Product& planned,
                                              const gemmlab::Params& params) {
  automatic::Choice choice = automatic::choose<T>(planned, params["native"] != 0);
  choice.launch.report = [name = choice.name, report = choice.launch.report] {
    gemmlab::Fields fields = report ? report() : gemmlab::Fields{};
    fields.emplace(fields.begin(), "chosen", name);
    return fields;
  };
  return choice.launch;
}

template <class T, class Out = T>
gemmlab::Variant<gemmlab::FullGemm<T, Out>> variant() {
  return {{.name = "matmul_auto",
           .summary = "The fastest of our kernels for this shape and device",
           .params = {{"native", 0, {}, true}},
           .kernel_regex = "matmul_",
           .layouts = tiles::any_order_of_a_and_b()},
          best_launch<T>};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();
const bool halves =
    gemmlab::for_each_16_bit_form([]<class T, class Out>(T, Out) { return variant<T, Out>(); });

}  // namespace
