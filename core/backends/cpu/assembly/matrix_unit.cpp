#include "backends/cpu/assembly/matrix_unit.hpp"

#include <algorithm>
#include <cmath>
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

double MatrixUnit::short_sum(int row, int column, double sign, double old) const {
  constexpr double kFraction = 0x1p13;
  const auto power_below = [](double value) {
    return std::bit_cast<double>(std::bit_cast<Bits>(value) & Bits{0x7FF} << 52);
  };
  const double exact = sign * at(row, column) + old;
  const double* a = &a_[row * depth_];
  // A term's exponent is the sum of those of its factors.
  double largest = power_below(old);
  for (int step = 0; step < depth_; ++step)
    largest = std::max(largest, power_below(a[step]) * power_below(b_[step * columns_ + column]));
  if (largest == 0 || !std::isfinite(exact)) return exact;
  const double units = kFraction / largest;
  auto sum = static_cast<std::int64_t>(old * units);
  for (int step = 0; step < depth_; ++step)
    sum += static_cast<std::int64_t>(sign * units * a[step] * b_[step * columns_ + column]);
  const auto whole = std::bit_cast<Bits>(static_cast<double>(sum) / units);
  return std::bit_cast<double>(whole >> (52 - 13) << (52 - 13));
}

void MatrixUnit::multiply(int block) {
  // Most instructions of a small product get only a tile's padding.
  const auto are_zeros = [](const double* values, int count) {
    return std::all_of(values, values + count, [](double value) { return value == 0; });
  };
  const auto are_finite = [](const double* values, int count) {
    return std::all_of(values, values + count, [](double value) { return std::isfinite(value); });
  };
  const int in_a = rows_ * depth_, in_b = depth_ * columns_;
  double* const products = &products_[block * rows_ * columns_];
  if ((are_zeros(a_.data(), in_a) && are_finite(b_.data(), in_b)) ||
      (are_zeros(b_.data(), in_b) && are_finite(a_.data(), in_a))) {
    std::fill_n(products, rows_ * columns_, 0);
    return;
  }
  for (int row = 0; row < rows_; ++row)
    (columns_ % 8 == 0 ? multiply_row<8> : multiply_row<4>)(&a_[row * depth_], b_.data(),
                                                            &products[row * columns_], columns_,
                                                            depth_);
}

}  // namespace gemmlab::cpu
