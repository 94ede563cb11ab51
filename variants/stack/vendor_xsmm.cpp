// The baseline for stacks on the CPU: a kernel that LIBXSMM generates for the shape.
// gemmlab: name=vendor role=baseline backends=cpu needs=xsmm
#include <libxsmm.h>

#include "host_stack.hpp"

namespace {

template <class T>
gemmlab::Variant<gemmlab::Stack<T>> variant() {
  return {{.name = "vendor", .summary = "LIBXSMM", .host = true},
          [](const gemmlab::Shape& s, const gemmlab::Params& params) {
            const libxsmm_mmfunction<T> kernel(LIBXSMM_GEMM_FLAG_TRANS_B, s.m, s.n, s.k, s.m, s.n,
                                               s.m, T(1), T(1), LIBXSMM_PREFETCH_NONE);
            if (!kernel) throw gemmlab::Declined("LIBXSMM has no kernel for this processor");
            return stacks::host_launch<T>(params,
                                          [=](const T* a, const T* b, T* c) { kernel(a, b, c); });
          }};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();
const gemmlab::Library library{
    "LIBXSMM",
    [] { return std::string(LIBXSMM_VERSION " ") + libxsmm_cpuid_name(libxsmm_cpuid()); }};

}  // namespace
