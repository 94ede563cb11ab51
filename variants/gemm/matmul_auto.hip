// The fastest of our kernels for this shape and device.
// gemmlab: step=8
#include <gemmlab/gemm.hpp>

#include "tiles/row_major_copy.hpp"

namespace {

// The INT8 route multiplies faster, but pays for each value that it converts and rebuilds.
// The rates, a microsecond, are those of an H100 or H200.
bool int8_pays(const gemmlab::Shape& shape) {
  constexpr double kNativeProducts = 31e6, kInt8Products = 57e6;
  constexpr double kConverted = 100e3, kRebuilt = 85e3;
  constexpr double kLaunchesMicroseconds = 25;
  const double m = shape.m, n = shape.n, k = shape.k;
  const double padded_m = gemmlab::round_up<std::int64_t>(shape.m, 256),
               padded_n = gemmlab::round_up<std::int64_t>(shape.n, 256);
  const double int8 = padded_m * padded_n * (k / kInt8Products + 1 / kRebuilt) +
                      (padded_m + padded_n) * k / kConverted + kLaunchesMicroseconds;
  return shape.k < 1 << 17 && int8 < m * n * k / kNativeProducts;
}

// Best first. Each later one stands in if an earlier one declines, as for lack of memory.
std::vector<std::string> ranking(const gemmlab::Shape& shape, const std::string& arch) {
  std::vector<std::string> names;
  if (arch == "sm_90" && int8_pays(shape)) names.emplace_back("matmul_ozaki");
  if (arch == "sm_90") names.emplace_back("matmul_hopper");
  if (gemmlab::is_among(arch, gemmlab::archs_with_mma_f64())) names.emplace_back("matmul_mma");
  if (gemmlab::is_among(arch, gemmlab::archs_with_mfma_f64())) names.emplace_back("matmul_mfma");
  // Its large tiles leave most of a card idle on a small C.
  if (1.0 * shape.m * shape.n >= 768.0 * 768) names.emplace_back("matmul_regtile");
  names.emplace_back("matmul_fast");
  names.emplace_back("matmul_naive");  // it needs no workspace in any layout
  return names;
}

// A kernel that reads only row-major operands declines the others, and then gets copies.
template <class T>
gemmlab::Launch<gemmlab::LayoutGemm<T>> launch_in_any_layout(const std::string& name,
                                                             const gemmlab::LayoutShape& shape) {
  try {
    return gemmlab::launch_of<gemmlab::LayoutGemm<T>>(name, shape);
  } catch (const gemmlab::Declined&) {
    if (shape.layout == gemmlab::GemmLayout()) throw;
    return tiles::launch_on_row_major_copies<T>(name, shape);
  }
}

template <class T>
gemmlab::Launch<gemmlab::LayoutGemm<T>> best_launch(const gemmlab::LayoutShape& shape,
                                                    const gemmlab::Params& /*params*/) {
  std::string refusal;
  for (const std::string& name : ranking(shape, gemmlab::device_arch())) {
    try {
      auto launch = launch_in_any_layout<T>(name, shape);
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

template <class T>
gemmlab::Variant<gemmlab::LayoutGemm<T>> variant() {
  return {{.name = "matmul_auto",
           .summary = "The fastest of our kernels for this shape and device",
           .kernel_regex = "matmul_",
           .layouts = {"rrr", "rcr", "crr", "ccr"}},
          best_launch<T>};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();

}  // namespace
