// The fastest of our kernels for this shape and device.
// gemmlab: step=8
#include <gemmlab/gemm.hpp>

#include "direct/rule.hpp"
#include "hopper/tiling_rule.hpp"
#include "ozaki/rule.hpp"
#include "tiles/lines.hpp"
#include "tiles/repack.hpp"

namespace {

// By their models. The INT8 route must be clearly ahead, since some data make it fall back.
template <class T>
std::vector<std::string> ranking_on_hopper(const gemmlab::LayoutShape& shape) {
  constexpr double kInt8Handicap = 1.02;
  if (direct::is_matrix_vector(shape)) return {"matmul_direct"};
  const int multiprocessors = gemmlab::multiprocessors();
  const std::multimap<double, std::string> by_time{
      {direct::choose_form<T>(shape, multiprocessors).cycles, "matmul_direct"},
      {hopper::choose_tiling<T>(shape, multiprocessors).cycles, "matmul_hopper"},
      {ozaki::modelled_cycles<T>(shape, multiprocessors) * kInt8Handicap, "matmul_ozaki"}};
  std::vector<std::string> names;
  for (const auto& [cycles, name] : by_time) {
    names.push_back(name);
    // It takes any shape, so if it declines, this build lacks the Hopper kernels.
    if (name == "matmul_hopper") break;
  }
  return names;
}

// Best first. Each later one stands in if an earlier one declines, as for lack of memory.
template <class T>
std::vector<std::string> ranking(const gemmlab::LayoutShape& shape, const std::string& arch) {
  std::vector<std::string> names;
  if (arch == "sm_90") names = ranking_on_hopper<T>(shape);
  if (gemmlab::is_among(arch, gemmlab::archs_with_mma_f64())) names.emplace_back("matmul_mma");
  if (gemmlab::is_among(arch, gemmlab::archs_with_mfma_f64())) names.emplace_back("matmul_mfma");
  // Its large tiles leave most of a card idle on a small C.
  if (1.0 * shape.m * shape.n >= 768.0 * 768) names.emplace_back("matmul_regtile");
  names.emplace_back("matmul_fast");
  names.emplace_back("matmul_naive");  // it needs no workspace in any layout
  return names;
}

// Each of these declines an architecture that is not its own.
template <class T>
  requires gemmlab::kIsNarrow<T>
std::vector<std::string> ranking(const gemmlab::LayoutShape& /*shape*/,
                                 const std::string& /*arch*/) {
  return {"matmul_wgmma", "matmul_mma", "matmul_mfma", "matmul_naive"};
}

// A kernel that reads only row-major operands declines the others, and then gets copies.
template <class T, class Out>
gemmlab::Launch<gemmlab::LayoutGemm<T, Out>> launch_in_any_layout(
    const std::string& name, const gemmlab::LayoutShape& shape) {
  const auto make = [&](const gemmlab::LayoutShape& given) {
    return gemmlab::launch_of<gemmlab::LayoutGemm<T, Out>>(name, given);
  };
  try {
    return make(shape);
  } catch (const gemmlab::Declined&) {
    if (shape.layout == gemmlab::GemmLayout() || gemmlab::kIsNarrow<T>) throw;
    return tiles::launch_on_copies<T, Out>(shape, {"rrr"}, make);
  }
}

template <class T, class Out>
gemmlab::Launch<gemmlab::LayoutGemm<T, Out>> best_launch(const gemmlab::LayoutShape& shape,
                                                         const gemmlab::Params& /*params*/) {
  std::string refusal;
  for (const std::string& name : ranking<T>(shape, gemmlab::device_arch())) {
    try {
      auto launch = launch_in_any_layout<T, Out>(name, shape);
      launch.report = [name, report = launch.report] {
        gemmlab::Fields fields = report ? report() : gemmlab::Fields{};
        fields.emplace(fields.begin(), "chosen", name);
        return fields;
      };
      return launch;
    } catch (const gemmlab::Declined& declined) {
      refusal = declined.what();
    }
  }
  throw gemmlab::Declined(refusal);
}

template <class T, class Out = T>
gemmlab::Variant<gemmlab::LayoutGemm<T, Out>> variant() {
  return {{.name = "matmul_auto",
           .summary = "The fastest of our kernels for this shape and device",
           .kernel_regex = "matmul_",
           .layouts = tiles::any_order_of_a_and_b()},
          best_launch<T, Out>};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();
const bool narrow =
    gemmlab::for_each_16_bit_form([]<class T, class Out>(T, Out) { return variant<T, Out>(); });

}  // namespace
