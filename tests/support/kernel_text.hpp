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

}  // namespace gemmlab
