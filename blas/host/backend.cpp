// The library's backend for the CPU: host_simd, on the caller's own thread.
#include "backend.hpp"

#include <gemmlab/host.hpp>
#include <optional>

#include "quiet_arithmetic.hpp"

namespace gemmlab {

// The runner's team of threads is not for a library, whose callers have threads of their own.
Cycles host::run_team(int threads, const std::function<void(int thread)>& work) {
  for (int thread = 0; thread < threads; ++thread) work(thread);
  return {};
}

namespace blas {
namespace {

// For a call that only scales C, and for when not even host_simd's few megabytes can be had.
template <class T>
void multiply_plainly(const LayoutGemm<T>& g, bool has_terms) {
  for (int row = 0; row < g.m; ++row) {
    for (int column = 0; column < g.n; ++column) {
      T sum = 0;
      for (int i = 0; has_terms && i < g.k; ++i) sum += g.a_at(row, i) * g.b_at(i, column);
      T& entry = g.c_at(row, column);
      const T old = g.beta == 0 ? 0 : g.beta * entry;
      entry = has_terms ? g.alpha * sum + old : old;
    }
  }
}

template <class T>
std::optional<ErasedLaunch> simd_launch(const LayoutGemm<T>& g) try {
  const QuietArithmetic quiet;
  const VariantEntry& variant =
      *std::ranges::find(this_module().variants, kDtypeName<T>, &VariantEntry::dtype);
  std::map<std::string, int> values{{"threads", 1}};
  for (const Param& param : variant.info.params) values[param.name] = param.default_value;
  return variant.factory({{g.m, g.n, g.k, g.lda, g.ldb, g.ldc}, g.layout}, Params(values));
} catch (const std::exception&) {
  return {};
}

template <class T>
const char* multiply_on_host(const Call& call) {
  const LayoutGemm<T> g = call.product<T>();
  const std::optional<ErasedLaunch> launch = call.only_scales_c() ? std::nullopt : simd_launch(g);
  if (!launch) {
    multiply_plainly(g, !call.only_scales_c());
    return call.only_scales_c() ? "scale" : "plain loops";
  }
  const Gemm<T> operands = g.without_layout();
  launch->run(&operands, nullptr);
  return "host_simd";
}

Answer multiply(const Call& call, const Policy& /*policy*/) noexcept try {
  return {Answer::Kind::kDone,
          call.is_double ? multiply_on_host<double>(call) : multiply_on_host<float>(call)};
} catch (const std::exception& error) {
  return {Answer::Kind::kLaunchFailed, error.what()};
}

constexpr Backend kHostBackend{"cpu", []() noexcept { return true; }, [](const Policy&) noexcept {},
                               multiply, [](bool) noexcept {}};

}  // namespace
}  // namespace blas
}  // namespace gemmlab

const gemmlab::blas::Backend* gemmlab_blas_module() { return &gemmlab::blas::kHostBackend; }
