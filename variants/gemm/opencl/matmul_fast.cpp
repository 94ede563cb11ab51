// matmul_fast in OpenCL C. The driver compiles it for each `tile`.
// gemmlab: step=3 backends=opencl
#include <gemmlab/opencl.hpp>

#include "tiled_launch.hpp"

namespace {

namespace cl = gemmlab::opencl;

constexpr const char* kSource = R"(
kernel void matmul_fast(int m, int n, int k, T alpha, T beta, global const T* a, global const T* b,
    global T* c, long lda, long ldb, long ldc, long stride_a, long stride_b, long stride_c) {
  const long rows = (m + (long)SIDE - 1) / SIDE * SIDE, matrix = get_global_id(1) / rows;
  const long row = get_global_id(1) % rows, column = get_global_id(0);
  a += matrix * stride_a, b += matrix * stride_b, c += matrix * stride_c;
  const int y = get_local_id(1), x = get_local_id(0);
  local T a_tile[SIDE][SIDE + 1], b_tile[SIDE][SIDE + 1];
  T sum = 0;
  for (long k0 = 0; k0 < k; k0 += SIDE) {
    a_tile[y][x] = row < m && k0 + x < k ? a[row * lda + k0 + x] : 0;
    b_tile[y][x] = column < n && k0 + y < k ? b[(k0 + y) * ldb + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < SIDE; ++i) sum += a_tile[y][i] * b_tile[i][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < m && column < n) {
    global T* entry = c + row * ldc + column;
    *entry = beta == 0 ? alpha * sum : alpha * sum + beta * *entry;
  }
})";

template <class T>
cl::Variant<gemmlab::Batched<gemmlab::Gemm<T>>> variant() {
  return {{.name = "matmul_fast",
           .summary = "Shared-memory tiles, padded against bank conflicts",
           .params = {{"tile", 16}}},
          [](const gemmlab::Shape&, const gemmlab::Params& params) {
            return opencl_gemm::tiled_launch<T>(kSource, "matmul_fast", params["tile"]);
          }};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();
const auto i32 = variant<unsigned>();

}  // namespace
