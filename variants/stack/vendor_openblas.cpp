// The baseline for stacks on a CPU without LIBXSMM.
// gemmlab: name=vendor role=baseline backends=cpu needs=blas unless=xsmm
#include <cblas.h>

#include "host_stack.hpp"

namespace {

template <class T, auto CblasGemm>
gemmlab::Variant<gemmlab::Stack<T>> variant() {
  return {{.name = "vendor", .summary = "OpenBLAS", .host = true},
          [](const gemmlab::Shape& s, const gemmlab::Params& params) {
            openblas_set_num_threads(1);  // the threads share out the stack, not each product
            return stacks::host_launch<T>(params, [=](const T* a, const T* b, T* c) {
              CblasGemm(CblasColMajor, CblasNoTrans, CblasTrans, s.m, s.n, s.k, 1, a, s.m, b, s.n,
                        1, c, s.m);
            });
          }};
}

const auto f64 = variant<double, cblas_dgemm>();
const auto f32 = variant<float, cblas_sgemm>();

}  // namespace
