// The baseline on the CPU. It runs natively, so its time is real.
// gemmlab: name=vendor role=baseline backends=cpu needs=blas
#include <cblas.h>

#include <algorithm>
#include <gemmlab/host.hpp>

namespace {

auto operation(bool by_columns) { return by_columns ? CblasTrans : CblasNoTrans; }

template <class T, auto CblasGemm>
gemmlab::Variant<gemmlab::LayoutGemm<T>> variant() {
  return {{.name = "vendor",
           .summary = "OpenBLAS",
           .host = true,
           .layouts = {"rrr", "rcr", "crr", "ccr"}},
          [](const gemmlab::Shape& shape, const gemmlab::Params& params) {
            if (std::max({shape.lda, shape.ldb, shape.ldc}) > INT32_MAX)
              throw gemmlab::Declined("OpenBLAS takes 32-bit pitches");
            openblas_set_num_threads(params["threads"]);
            // A team of one, since it has threads of its own.
            return gemmlab::host::team_launch<gemmlab::LayoutGemm<T>>(
                1, [](const gemmlab::LayoutGemm<T>& g, int) {
                  CblasGemm(CblasRowMajor, operation(g.layout.a_by_columns),
                            operation(g.layout.b_by_columns), g.m, g.n, g.k, g.alpha, g.a,
                            static_cast<int>(g.lda), g.b, static_cast<int>(g.ldb), g.beta, g.c,
                            static_cast<int>(g.ldc));
                });
          }};
}

const auto f64 = variant<double, cblas_dgemm>();
const auto f32 = variant<float, cblas_sgemm>();

// The text names the kernel that OpenBLAS chose for this processor.
const gemmlab::Library library{"OpenBLAS", [] {
                                 const std::string config = openblas_get_config();
                                 return config.substr(config.find(' ') + 1);
                               }};

}  // namespace
