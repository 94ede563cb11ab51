// The product of one matrix instruction. The lane that runs first after a meeting makes it for the
// whole warp, which is several times as fast as each lane making its own entries.
#pragma once

#include <array>

#include "backends/cpu/assembly/numbers.hpp"

namespace gemmlab::cpu {

class MatrixUnit {
 public:
  // The results last until the next instruction on this host thread.
  static MatrixUnit& own();

  void start(int rows, int columns, int depth) {
    rows_ = rows;
    columns_ = columns;
    depth_ = depth;
  }

  // These read `count` values, which are neighbours along k unless they lie `across` the lines.
  void set_a(int row, int step, Format format, const void* values, int count, bool across = false) {
    format.decode(values, count, &a_[row * depth_ + step], across ? depth_ : 1);
  }
  void set_b(int column, int step, Format format, const void* values, int count,
             bool across = false) {
    format.decode(values, count, &b_[step * columns_ + column], across ? 1 : columns_);
  }

  // An instruction of AMD's may make several products. Each `block` keeps its own results.
  void multiply(int block = 0);
  [[nodiscard]] double at(int row, int column, int block = 0) const {
    return products_[(block * rows_ + row) * columns_ + column];
  }

  // What Hopper's wgmma makes of one entry in FP8. It aligns the terms and the old sum to the
  // largest, and cuts them and the new sum to 14 digits.
  [[nodiscard]] double short_sum(int row, int column, double sign, double old) const;

 private:
  static constexpr std::size_t kMostRows = 32, kMostColumns = 256, kMostDepth = 32;

  int rows_ = 0, columns_ = 0, depth_ = 0;
  std::array<double, kMostRows * kMostDepth> a_;
  std::array<double, kMostDepth * kMostColumns> b_;
  std::array<double, kMostRows / 2 * kMostColumns> products_;
};

}  // namespace gemmlab::cpu
