// Decides whether a matrix is the product, and if not, says what is wrong and where.
#pragma once

#include <cstring>
#include <string>

#include "check/product.hpp"
#include "model/outcome.hpp"

namespace gemmlab {

struct Finding {
  std::string fault;  // empty when nothing is wrong
  Accuracy accuracy = {};
  std::size_t errors = 0;  // wrong rows, or in a stack wrong blocks
  // Where each sum has one term: the largest error, over the size of its entry.
  double relative_error = 0;
};

// Every byte of C holds this before a launch at beta = 0. It is huge as a float and as a double,
// and finite, because many kernels multiply it by that zero.
inline constexpr std::uint8_t kPoisonByte = 0x7B;

// Whether an entry still holds what it did before the launch.
template <class T>
bool is_unwritten(const Product<T>& product, std::size_t row, std::size_t column, T got) {
  T poison;
  std::memset(&poison, kPoisonByte, sizeof poison);
  return got == (product.beta != 0 && product.result == 'C' ? product.c0(row, column) : poison);
}

// `sample_seed` picks the entries that are compared one by one in higher precision.
template <class T>
Finding judge(const Product<T>& product, const MatrixView<T>& c, std::uint64_t sample_seed);

// "C[3][7] is 1.5, not 2.25", with a likely cause where the numbers show one.
template <class T>
std::string describe_entry(const Product<T>& product, std::size_t row, std::size_t column, T got);

}  // namespace gemmlab
