// A starting point for a variant. Copy it, rename `my_matmul`, and run
//   runner --kernel my_matmul.hip
// or put it in variants/gemm/ and run `make`.
#include <gemmlab/gemm.hpp>

// Row-major: C (m x n) = alpha * A (m x k) * B (k x n) + beta * C.
__global__ void my_matmul(gemmlab::Gemm<double> g) {
  const int row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  const int column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (row >= g.m || column >= g.n) return;

  double sum = 0;
  for (int i = 0; i < g.k; ++i) sum += g.a[row * g.lda + i] * g.b[i * g.ldb + column];
  gemmlab::store_result(g, row, column, sum);
}

// The outer function runs once a case and is not timed. The one that it returns is the launch.
static const gemmlab::Variant<gemmlab::Gemm<double>> variant{
    {.name = "my_matmul", .summary = "One output per thread", .params = {{"block", 16}}},
    [](const gemmlab::Shape& shape, const gemmlab::Params& params) {
      const dim3 block(params["block"], params["block"]);
      const dim3 grid = gemmlab::cover(shape, block);
      return [=](const gemmlab::Gemm<double>& g, hipStream_t stream) {
        hipLaunchKernelGGL(my_matmul, grid, block, 0, stream, g);
      };
    }};
