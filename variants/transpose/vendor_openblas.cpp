// The baseline for transposes on a CPU without LIBXSMM.
// gemmlab: name=vendor role=baseline backends=cpu needs=blas unless=xsmm
#include <cblas.h>

#include "../stack/host_stack.hpp"

namespace {

template <class T, auto CblasCopy>
gemmlab::Variant<gemmlab::Transpose<T>> variant() {
  return {{.name = "vendor", .summary = "OpenBLAS", .host = true},
          [](const gemmlab::Shape& s, const gemmlab::Params& params) {
            return stacks::host_transposes<T>(params, [=](T* to, const T* from) {
              CblasCopy(CblasColMajor, CblasTrans, s.m, s.n, 1, from, s.m, to, s.n);
            });
          }};
}

const auto f64 = variant<double, cblas_domatcopy>();
const auto f32 = variant<float, cblas_somatcopy>();

}  // namespace
