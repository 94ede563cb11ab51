#include "backends/cpu/assembly/matrix_unit.hpp"

#include <algorithm>
#include <memory>

namespace gemmlab::cpu {
namespace {

// The sums of `Width` neighbouring columns stay in vector registers.
template <int Width>
void multiply_row(const double* a, const double* b, double* products, int columns, int depth) {
  for (int first = 0; first < columns; first += Width) {
    std::array<double, Width> sums{};
    for (int step = 0; step < depth; ++step) {
#pragma GCC unroll 8
      for (int i = 0; i < Width; ++i) sums[i] += a[step] * b[step * columns + first + i];
    }
    std::ranges::copy(sums, products + first);
  }
}

}  // namespace

MatrixUnit& MatrixUnit::own() {
  thread_local const auto unit = std::make_unique<MatrixUnit>();
  return *unit;
}

void MatrixUnit::multiply(int block) {
  for (int row = 0; row < rows_; ++row)
    (columns_ % 8 == 0 ? multiply_row<8>
                       : multiply_row<4>)(&a_[row * depth_], b_.data(),
                                          &products_[(block * rows_ + row) * columns_], columns_,
                                          depth_);
}

}  // namespace gemmlab::cpu
