// Feeds matmul_ozaki the values that no kind of `inputs` has, and reports what came of each.
#include <vector>

#include "matmul_ozaki.hip"

namespace {

using Gemm = gemmlab::LayoutGemm<double>;

// A and B are all ones, but for A[0][0], B[0][1] and a third row of zeros. Returns the path,
// C[0][0] - 63, and whether the next two rows start right.
std::string with_corner(double corner, double in_b = 1) {
  constexpr int kSide = 64;
  std::vector<double> host(3 * kSide * kSide, 1.0);
  std::fill_n(&host[2 * kSide], kSide, 0.0);
  host[0] = corner;
  host[kSide * kSide + 1] = in_b;
  const auto memory = gemmlab::workspace<double>(host.size());
  double* a = memory.get();
  gemmlab::check(hipMemcpy(a, host.data(), host.size() * sizeof(double), hipMemcpyHostToDevice));
  const OzakiGemm<double> gemm({kSide, kSide, kSide, kSide, kSide, kSide});
  gemm({kSide, kSide, kSide, 1, 0, a, a + kSide * kSide, a + 2 * kSide * kSide, kSide, kSide, kSide,
        "rrr"},
       nullptr);
  gemmlab::check(hipMemcpy(host.data(), a + 2 * kSide * kSide, kSide * kSide * sizeof(double),
                           hipMemcpyDeviceToHost));
  const auto text = [](double value) {
    return std::isnan(value)   ? "nan"
           : std::isinf(value) ? "inf"
                               : std::to_string(std::lround(value));
  };
  return std::get<std::string>(gemm.report()[0].second) + " " + text(host[0] - 63) + " " +
         (host[kSide] == kSide && host[2 * kSide] == 0 ? "exact" : "inexact");
}

gemmlab::Fields try_specials() {
  return {{"plain", with_corner(-3)},
          {"nan", with_corner(NAN)},
          {"infinity", with_corner(INFINITY)},
          {"subnormal", with_corner(5e-324)},
          {"outlier", with_corner(0x1p40)},
          // Its row is scaled for it, and one entry of C has only the other terms.
          {"unused_outlier", with_corner(0x1p40, 0)}};
}

const gemmlab::Variant<Gemm> specials{{.name = "specials", .layouts = {"rrr"}},
                                      [](const gemmlab::Shape& shape, const gemmlab::Params&) {
                                        return gemmlab::Launch<Gemm>{OzakiGemm<double>(shape),
                                                                     try_specials};
                                      }};

}  // namespace
