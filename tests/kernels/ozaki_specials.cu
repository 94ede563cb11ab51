// Feeds matmul_ozaki the values that no kind of `inputs` has, and reports what came of each.
#include <vector>

#include "ozaki/route.hpp"

namespace {

using Gemm = ozaki::Operands<double>;

// A and B are all ones, but for A[0][0], B[0][1] and a third row of zeros. Returns the path, and
// whether C is that of a plain sum, which here does not depend on the order.
std::string with_corner(double corner, double in_b = 1) {
  constexpr int kSide = 64, kEntries = kSide * kSide;
  std::vector<double> host(3 * kEntries, 1.0);
  std::fill_n(&host[2 * kSide], kSide, 0.0);
  host[0] = corner;
  host[kEntries + 1] = in_b;
  const auto memory = gemmlab::workspace<double>(host.size());
  double* a = memory.get();
  gemmlab::check(hipMemcpy(a, host.data(), host.size() * sizeof(double), hipMemcpyHostToDevice));
  const ozaki::Route<double> gemm(gemmlab::LayoutShape{{kSide, kSide, kSide, kSide, kSide, kSide}});
  gemm({{kSide, kSide, kSide, 1, 0, a, a + kEntries, a + 2 * kEntries, kSide, kSide, kSide, "rrr"}},
       nullptr);
  gemmlab::check(hipMemcpy(host.data(), a, host.size() * sizeof(double), hipMemcpyDeviceToHost));
  bool is_exact = true;
  for (int entry = 0; entry < kEntries; ++entry) {
    double sum = 0;
    for (int l = 0; l < kSide; ++l)
      sum += host[entry / kSide * kSide + l] * host[kEntries + l * kSide + entry % kSide];
    const double found = host[2 * kEntries + entry];
    is_exact = is_exact && (found == sum || (std::isnan(found) && std::isnan(sum)));
  }
  return std::get<std::string>(gemm.report()[0].second) + (is_exact ? " exact" : " inexact");
}

gemmlab::Fields try_specials() {
  return {{"plain", with_corner(-3)},
          {"nan", with_corner(NAN)},
          {"infinity", with_corner(INFINITY)},
          {"subnormal", with_corner(5e-324)},
          // Its row is scaled for it, and one entry of C has only the other terms.
          {"outlier", with_corner(0x1p40, 0)},
          {"far_outlier", with_corner(0x1p200, 0)}};
}

const gemmlab::Variant<Gemm> plain{{.name = "plain", .layouts = {"rrr"}},
                                   ozaki::make_launch<double>};

const gemmlab::Variant<Gemm> specials{
    {.name = "specials", .layouts = {"rrr"}},
    [](const gemmlab::LayoutShape& shape, const gemmlab::Params&) {
      return gemmlab::Launch<Gemm>{ozaki::Route<double>(shape), try_specials};
    }};

}  // namespace
