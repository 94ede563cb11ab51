// Feeds the INT8 route complex data that no kind of `inputs` has, and reports what came of each.
#include <complex>
#include <random>
#include <vector>

#include "complex/plain.hpp"
#include "ozaki/route.hpp"

namespace {

using Entry = gemmlab::Complex<double>;
using Gemm = ozaki::Operands<Entry>;
constexpr int kM = 5, kK = 120;

// Each part of C = alpha conj(A) B must be as accurate as a real sum of its own terms.
bool is_right(const Gemm& g) {
  for (int at = 0; at < g.m * g.n; ++at) {
    std::complex<long double> sum, sizes;
    for (int l = 0; l < g.k; ++l) {
      const Entry a = g.a_at(at / g.n, l), b = g.b_at(l, at % g.n);
      sum += std::complex<long double>(a.real, -a.imag) * std::complex<long double>(b.real, b.imag);
      sizes += std::complex<long double>(std::abs(a.real * b.real) + std::abs(a.imag * b.imag),
                                         std::abs(a.real * b.imag) + std::abs(a.imag * b.real));
    }
    // Alpha is i.
    const Entry found = g.c_at(at / g.n, at % g.n);
    if (!(std::abs(found.imag - sum.real()) <= 2 * g.k * 0x1p-53 * sizes.real() &&
          std::abs(found.real + sum.imag()) <= 2 * g.k * 0x1p-53 * sizes.imag()))
      return false;
  }
  return true;
}

// change(entry, column of B or -1, random numbers) makes the data from normal ones.
template <class Change>
std::string with_data(int n, Change change) {
  std::mt19937 random(1);
  std::normal_distribution normal;
  std::vector<Entry> host(kM * kK + kK * n + kM * n);
  for (int at = 0; at < kM * kK + kK * n; ++at) {
    host[at] = {normal(random), normal(random)};
    change(host[at], at < kM * kK ? -1 : (at - kM * kK) % n, random);
  }
  const auto on = [&](Entry* a) {
    return Gemm{{kM, n, kK, {0, 1}, 0, a, a + kM * kK, a + kM * kK + kK * n, kM, n, n, "crr"},
                true};
  };
  const auto memory = gemmlab::workspace<Entry>(host.size());
  const std::size_t bytes = host.size() * sizeof(Entry);
  gemmlab::check(hipMemcpy(memory.get(), host.data(), bytes, hipMemcpyHostToDevice));
  const ozaki::Route<Entry> route(on(host.data()).described().shape());
  route(on(memory.get()), nullptr);
  gemmlab::check(hipMemcpy(host.data(), memory.get(), bytes, hipMemcpyDeviceToHost));
  return std::get<std::string>(route.report()[0].second) +
         (is_right(on(host.data())) ? " right" : " wrong");
}

gemmlab::Fields try_each() {
  const auto with_imaginary_parts_times = [](double factor) {
    return with_data(9, [=](Entry& entry, int, auto&) { entry.imag *= factor; });
  };
  // Too many are 0 for the first bound, so this takes the proof.
  const auto thin_out = [](Entry& entry, int, auto& random) {
    if (random() % 5 < 3) entry = 0;
  };
  const auto spoil_one = [](Entry& entry, int column, auto&) {
    if (column == 390) entry = entry * Entry(0x1p-600);
  };
  return {{"normal", with_imaginary_parts_times(1)},
          {"sparse", with_data(9, thin_out)},
          {"small_parts", with_imaginary_parts_times(0x1p-8)},
          {"complex_step", with_imaginary_parts_times(1e-20)},
          {"purely_real", with_imaginary_parts_times(0)},
          {"one_bad_column", with_data(400, spoil_one)}};
}

const gemmlab::Variant<Gemm> complex_data{{.name = "complex_data", .layouts = {"rrr"}},
                                          [](const gemmlab::LayoutShape&, const gemmlab::Params&) {
                                            const auto run = [](const Gemm& g, hipStream_t stream) {
                                              as_real::multiply_plainly<Entry>(g.described(),
                                                                               stream);
                                            };
                                            return gemmlab::Launch<Gemm>{run, try_each};
                                          }};

}  // namespace
