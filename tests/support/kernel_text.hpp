// Small kernels for tests to write into files.
#pragma once

#include "support/text.hpp"

namespace gemmlab {

// `offset` is added to each entry, so "0" makes it right.
inline std::string plain_kernel(const std::string& name, const std::string& offset = "0") {
  return "__global__ void " + name + R"((const double* a, const double* b, double* c, int n) {
  const int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || j >= n) return;
  double sum = 0;
  for (int s = 0; s < n; ++s) sum += a[i * n + s] * b[s * n + j];
  c[i * n + j] = sum + ()" +
         offset + ");\n}\n";
}

inline const std::string kHostProduct = "C[n * ldC + m] += A[n * ldA + k] * B[k * ldB + m]";

// A C function of three lines. `first` runs once, and then `statement` for each n, m and k.
inline std::string host_function(const std::string& name,
                                 const std::string& statement = kHostProduct,
                                 const std::string& first = "") {
  return "void " + name +
         "(uint32_t N, uint32_t M, uint32_t K, double *A, uint32_t ldA, double *B, uint32_t ldB, "
         "double *C, uint32_t ldC) {\n  " +
         first +
         "; for (uint32_t n = 0; n < N; ++n) for (uint32_t m = 0; m < M; ++m) "
         "for (uint32_t k = 0; k < K; ++k) " +
         statement + ";\n}\n";
}

}  // namespace gemmlab
