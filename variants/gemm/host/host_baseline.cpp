// The textbook loops on the CPU, in the order that reads B and C along their rows.
// gemmlab: backends=cpu
#include <gemmlab/host.hpp>

namespace {

template <class T>
void host_baseline(const gemmlab::Gemm<T>& g) {
  for (int row = 0; row < g.m; ++row) {
    T* c = g.c + row * g.ldc;
    for (int column = 0; column < g.n; ++column) c[column] = g.beta == 0 ? 0 : g.beta * c[column];
    for (int i = 0; i < g.k; ++i) {
      const T a = g.alpha * g.a[row * g.lda + i];
      for (int column = 0; column < g.n; ++column) c[column] += a * g.b[i * g.ldb + column];
    }
  }
}

template <class T>
gemmlab::Variant<gemmlab::Gemm<T>> variant() {
  return {{.name = "host_baseline", .summary = "Three loops, run natively", .host = true},
          [](const gemmlab::Shape&, const gemmlab::Params& params) {
            const int threads = params["threads"];
            return gemmlab::host::team_launch<gemmlab::Gemm<T>>(
                threads, [=](const gemmlab::Gemm<T>& g, int thread) {
                  host_baseline(gemmlab::host::dealt_rows(g, thread, threads));
                });
          }};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();

}  // namespace
