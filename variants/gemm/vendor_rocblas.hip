// The baseline on AMD.
// gemmlab: name=vendor role=baseline backends=hip needs=blas
#include <rocblas/rocblas.h>

#include <array>
#include <gemmlab/gemm.hpp>

namespace {

void check(rocblas_status status) {
  if (status == rocblas_status_success) return;
  throw std::runtime_error(std::string("rocBLAS failed: ") + rocblas_status_to_string(status));
}

// One for the process, as making a handle takes longer than most cases do.
rocblas_handle handle() {
  static rocblas_handle shared = [] {
    rocblas_handle made = nullptr;
    check(rocblas_create_handle(&made));
    return made;
  }();
  return shared;
}

// The library is column-major.
auto operation(bool by_columns) {
  return by_columns ? rocblas_operation_none : rocblas_operation_transpose;
}

template <class T, auto RocblasGemm>
gemmlab::Variant<gemmlab::LayoutGemm<T>> variant() {
  return {{.name = "vendor",
           .summary = "rocBLAS",
           .kernel_regex = "Cijk_|rocblas",
           .layouts = {"ccc", "crc", "rcc", "rrc"}},
          [](const gemmlab::Shape& shape, const gemmlab::Params&) {
            if (std::max({shape.lda, shape.ldb, shape.ldc}) > INT32_MAX)
              throw gemmlab::Declined("rocBLAS takes 32-bit pitches");
            return [blas = handle()](const gemmlab::LayoutGemm<T>& g, hipStream_t stream) {
              check(rocblas_set_stream(blas, stream));
              check(RocblasGemm(blas, operation(g.layout.a_by_columns),
                                operation(g.layout.b_by_columns), g.m, g.n, g.k, &g.alpha, g.a,
                                static_cast<int>(g.lda), g.b, static_cast<int>(g.ldb), &g.beta, g.c,
                                static_cast<int>(g.ldc)));
            };
          }};
}

const auto f64 = variant<double, rocblas_dgemm>();
const auto f32 = variant<float, rocblas_sgemm>();

const gemmlab::Library library{"rocBLAS", [] {
                                 std::array<char, 256> version{};
                                 check(rocblas_get_version_string(version.data(), version.size()));
                                 return std::string(version.data());
                               }};

}  // namespace
