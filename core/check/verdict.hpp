// Decides whether a matrix is the product, and if not, says what is wrong and where.
#pragma once

#include <string>

#include "check/encoding.hpp"
#include "check/expectation.hpp"
#include "check/scanner.hpp"
#include "model/outcome.hpp"

namespace gemmlab {

struct Finding {
  std::string fault;  // empty when nothing is wrong
  Accuracy accuracy = {};
  std::size_t errors = 0;  // wrong rows, or the wrong matrices of a batch or a stack
  // Where each sum has one term: the largest error, over the size of its entry.
  double relative_error = 0;
  bool is_truncated = false;  // the results were cut to the type of C, and not rounded
  Cause cause = Cause::kUsual;
};

// Whether an entry still holds what it did before the launch.
template <class T>
bool is_unwritten(const Expectation<T>& product, std::size_t row, std::size_t column, T got) {
  if (product.beta != 0 && product.result == 'C') return got == product.c0(row, column);
  return got == poison_of(product.type_of_c);
}

// The part of the verdict that covers every entry. It describes nothing, and takes no sample.
template <class T>
bool has_no_wrong_line(const Expectation<T>& product, const MatrixView<T>& c);

// `sample_seed` picks the entries that are compared one by one in higher precision, beside those of
// the suspect.
template <class T>
Finding judge(const Expectation<T>& product, const MatrixView<T>& c, std::uint64_t sample_seed,
              const Suspect& suspect = {});

}  // namespace gemmlab
