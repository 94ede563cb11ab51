// The library's backend for the CPU: host_simd, on the caller's own thread.
#include "backend.hpp"

#include <gemmlab/epilogue.hpp>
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

// For a call that only scales C, and for when host_simd cannot get its memory.
template <class T>
void multiply_plainly(const Product& product, bool has_terms) {
  const auto g = LayoutGemm<T>::of(product);
  Epilogue<T> epilogue = Epilogue<T>::of(g);
  // An infinite alpha must not count then, and a sum of -0 leaves the sign of a zero in C alone.
  if (!has_terms) epilogue.alpha = T(epilogue.reads_c() ? -1 : 1);
  for (int row = 0; row < g.m; ++row) {
    for (int column = 0; column < g.n; ++column) {
      T sum = 0;
      for (int i = 0; has_terms && i < g.k; ++i)
        sum += conjugated_if(product.a.is_conjugated, g.a_at(row, i)) *
               conjugated_if(product.b.is_conjugated, g.b_at(i, column));
      epilogue(sum, g.c_at(row, column));
    }
  }
}

template <class T>
std::optional<ErasedLaunch> simd_launch(const Product& product) try {
  const QuietArithmetic quiet;
  const VariantEntry& variant =
      *std::ranges::find(this_module().variants, kDtypeName<T>, &VariantEntry::dtype);
  std::map<std::string, int> values{{"threads", 1}};
  for (const Param& param : variant.info.params) values[param.name] = param.default_value;
  return variant.factory(product, Params(values));
} catch (const std::exception&) {
  return {};
}

template <class T>
const char* multiply_on_host(const Call& call) {
  Product batch = call.for_kernels();
  if (call.only_scales_c()) batch.a.is_listed = batch.b.is_listed = false;  // they may be null
  const std::optional<ErasedLaunch> launch =
      call.only_scales_c() ? std::nullopt : simd_launch<T>(batch.matrix(0));
  for (int index = 0; index < batch.batch_count; ++index) {
    const Product product = batch.matrix(index);
    launch ? launch->run(&product, nullptr) : multiply_plainly<T>(product, !call.only_scales_c());
  }
  return launch ? "host_simd" : call.only_scales_c() ? "scale" : "plain loops";
}

Answer multiply(const Call& call, const Policy& /*policy*/) noexcept try {
  return in_type_of(call, [&]<class T>(T /*element*/) {
    return Answer(Answer::Kind::kDone, multiply_on_host<T>(call));
  });
} catch (const std::exception& error) {
  return {Answer::Kind::kLaunchFailed, error.what()};
}

constexpr Backend kHostBackend{"cpu", []() noexcept { return true; }, [](const Policy&) noexcept {},
                               multiply, [](bool) noexcept {}};

}  // namespace
}  // namespace blas
}  // namespace gemmlab

const gemmlab::blas::Backend* gemmlab_blas_module() { return &gemmlab::blas::kHostBackend; }
