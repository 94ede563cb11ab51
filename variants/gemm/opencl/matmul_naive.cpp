// matmul_naive in OpenCL C.
// gemmlab: step=1 backends=opencl
#include <gemmlab/opencl.hpp>

#include "tiled_launch.hpp"

namespace {

namespace cl = gemmlab::opencl;

constexpr const char* kSource = R"(
kernel void matmul_naive(int m, int n, int k, T alpha, T beta, global const T* a, global const T* b,
    global T* c, long lda, long ldb, long ldc, long stride_a, long stride_b, long stride_c) {
  const long rows = (m + (long)SIDE - 1) / SIDE * SIDE, matrix = get_global_id(1) / rows;
  const long row = get_global_id(1) % rows, column = get_global_id(0);
  a += matrix * stride_a, b += matrix * stride_b, c += matrix * stride_c;
  if (row >= m || column >= n) return;
  T sum = 0;
  for (int i = 0; i < k; ++i) {
    sum += a[A_BY_COLUMNS ? i * lda + row : row * lda + i] *
           b[B_BY_COLUMNS ? column * ldb + i : i * ldb + column];
  }
  global T* entry = c + row * ldc + column;
  *entry = beta == 0 ? alpha * sum : alpha * sum + beta * *entry;
})";

template <class T>
cl::Variant<gemmlab::Batched<gemmlab::LayoutGemm<T>>> variant() {
  return {{.name = "matmul_naive",
           .summary = "One output a thread, operands from global memory",
           .params = {{"block", 16}},
           .layouts = {"rrr", "rcr", "crr", "ccr"}},
          [](const gemmlab::LayoutShape& shape, const gemmlab::Params& params) {
            return opencl_gemm::tiled_launch<T>(kSource, "matmul_naive", params["block"],
                                                shape.layout);
          }};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();
const auto i32 = variant<unsigned>();

}  // namespace
