// One matrix instruction on one wave: the smallest proof that compiler, driver and lane layout
// agree.
#include <array>
#include <gemmlab/instructions/mfma.hpp>
#include <gemmlab/instructions/mma.hpp>
#include <gemmlab/runtime.hpp>

#include "backends/arch.hpp"
#include "backends/matrix_check.hpp"

namespace gemmlab {
namespace {

constexpr int kSide = 16;

// Neither is symmetric, so a transposed or permuted layout changes the product.
__host__ __device__ double left(int row, int step) { return 1 + row + 17 * step; }
__host__ __device__ double right(int step, int column) { return 3 * column - 5 * step * step + 2; }

__global__ void one_mfma(double* d) {
  const int low = static_cast<int>(threadIdx.x) % 16;
  const int high = static_cast<int>(threadIdx.x) / 16;
  amd::Double4 sum = {0, 0, 0, 0};
  amd::mfma_f64_16x16x4(sum, left(low, high), right(high, low));
  for (int e = 0; e < 4; ++e) d[(4 * e + high) * kSide + low] = sum[e];
}

__global__ void one_mma(double* d) {
  const int g = static_cast<int>(threadIdx.x) / 4;
  const int t = static_cast<int>(threadIdx.x) % 4;
  const double a[4] = {left(g, t), left(g + 8, t), left(g, t + 4), left(g + 8, t + 4)};
  const double b[2] = {right(t, g), right(t + 4, g)};
  double sum[4] = {};
  nvidia::mma_f64_16x8x8(sum, a, b);
  for (int i = 0; i < 4; ++i) d[(g + 8 * (i / 2)) * kSide + 2 * t + i % 2] = sum[i];
}

std::string verify(const std::string& name, void (*kernel)(double*), int lanes, int columns,
                   int depth) {
  std::array<double, std::size_t{kSide} * kSide> result{};
  const auto on_device = workspace<double>(result.size());
  check(hipMemset(on_device.get(), 0, sizeof result), "hipMemset");
  hipLaunchKernelGGL(kernel, 1, lanes, 0, nullptr, on_device.get());
  check(hipGetLastError(), "the launch");
  check(hipMemcpy(result.data(), on_device.get(), sizeof result, hipMemcpyDeviceToHost),
        "hipMemcpy");
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < columns; ++column) {
      double expected = 0;
      for (int step = 0; step < depth; ++step) expected += left(row, step) * right(step, column);
      const double got = result.at(row * kSide + column);
      if (got == expected) continue;
      throw std::runtime_error(name + " gave " + std::to_string(got) + " for D[" +
                               std::to_string(row) + "][" + std::to_string(column) + "], not " +
                               std::to_string(expected));
    }
  }
  return name;
}

}  // namespace

MatrixCheck check_matrix_instruction_of(const std::string& arch) {
  if (is_among(arch, archs_with_mfma_f64())) {
    return {verify("v_mfma_f64_16x16x4", one_mfma, amd::kWave, 16, 4)};
  }
  if (is_among(arch, archs_with_mma_f64())) {
    return {verify("mma.sync f64", one_mma, nvidia::kWarp, 8, 8)};
  }
  return {"", arch + " has no FP64 matrix instruction"};
}

}  // namespace gemmlab
