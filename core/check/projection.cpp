#include "check/projection.hpp"

#include <algorithm>
#include <array>

#include <gemmlab/elements.hpp>
#include "support/random.hpp"

namespace gemmlab {
namespace {

// ---- Real data: x holds +1 and -1, and the threshold follows from the row's tolerances.

struct Weighted {
  double value = 0, magnitude = 0, squares = 0;
};

// Runs of this many terms are summed in double, which vectorises, and the runs in long double.
constexpr std::size_t kRun = 16;

// Computes M x, |M| |x|, and the same product of the squares. A band of rows advances together, so
// that the reads stay in the cache whether M is row-major or column-major.
template <class T>
std::vector<Weighted> project(const MatrixView<T>& matrix, const std::vector<Weighted>& x) {
  const std::size_t band = matrix.column_step == 1 ? 4 : 512;
  std::vector<Weighted> result(matrix.rows);
  parallel_for(matrix.rows, matrix.columns, [&](std::size_t begin, std::size_t end) {
    std::vector<long double> sums;
    for (std::size_t first = begin; first < end; first += band) {
      sums.assign(std::min(band, end - first), 0);
      for (std::size_t run = 0; run < matrix.columns; run += kRun) {
        const std::size_t run_end = std::min(run + kRun, matrix.columns);
        for (std::size_t i = 0; i < sums.size(); ++i) {
          Weighted part;
          for (std::size_t column = run; column < run_end; ++column) {
            const double entry = matrix(first + i, column);
            part.value += entry * x[column].value;
            part.magnitude += std::fabs(entry) * x[column].magnitude;
            part.squares += entry * entry * x[column].squares;
          }
          sums[i] += part.value;
          result[first + i].magnitude += part.magnitude;
          result[first + i].squares += part.squares;
        }
      }
      for (std::size_t i = 0; i < sums.size(); ++i)
        result[first + i].value = static_cast<double>(sums[i]);
    }
  });
  return result;
}

template <class T>
std::vector<std::size_t> rows_past_tolerance(const Expectation<T>& product,
                                             const MatrixView<T>& c) {
  const RandomField random = RandomField::secret();
  std::vector<Weighted> x(c.columns);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = {random.below(2, i) == 0 ? 1.0 : -1.0, 1, 1};
  const std::vector<Weighted> got = project(c, x);
  std::vector<Weighted> halfway = project(product.b, x);
  // The squares are scaled, since fourth powers of the data would leave the range of a double.
  const double scale = std::ranges::max(halfway, {}, &Weighted::squares).squares;
  for (Weighted& entry : halfway) entry.squares = scale > 0 ? entry.squares / scale : 0;
  const std::vector<Weighted> made = project(product.a, halfway);
  const std::vector<Weighted> kept =
      product.beta != 0 ? project(product.c0, x) : std::vector<Weighted>(c.rows);
  const std::vector<Weighted> added =
      product.has_bias() ? project(product.bias, x) : std::vector<Weighted>(c.rows);

  // This test's own rounding adds error too, in three projections and in the magnitudes' plain
  // sums.
  const auto longest = static_cast<double>(std::max(c.columns, product.a.columns));
  const double own_error =
      3 * ((kRun + 4) * 0x1p-53 +
           longest * static_cast<double>(std::numeric_limits<long double>::epsilon()));
  const double bound =
      (product.relative_bound() * (1 + own_error) + own_error) * (1 + 2 * longest * 0x1p-53);
  const double alpha = product.alpha;
  const double beta = product.beta;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < c.rows; ++row) {
    const double residual =
        got[row].value - (alpha * made[row].value + beta * kept[row].value + added[row].value);
    const double others = std::fabs(beta) * kept[row].magnitude + added[row].magnitude;
    const double norm_of_others =
        std::fabs(beta) * std::sqrt(kept[row].squares) + std::sqrt(added[row].squares);
    const double magnitude = std::fabs(alpha) * made[row].magnitude + others;
    double threshold = bound * magnitude;
    if (product.has_random_signs) {
      // The signs in x are random too, so the errors of a row add up like the terms of a sum.
      const double norm = std::fabs(alpha) * std::sqrt(made[row].squares) * std::sqrt(scale);
      const double errors = product.bound_on_sums() * (kRareFactor * norm + others);
      threshold = std::fmin(threshold, kRareFactor * errors + 2 * own_error * magnitude);
    }
    if (product.type_of_c.has_wider_sums()) {
      // |alpha A B| is not known here, but it is at most |C|, the other terms and the allowed
      // rounding.
      const double sizes =
          std::fmin(got[row].magnitude + 2 * others,
                    kRareFactor * (std::sqrt(got[row].squares) + 2 * norm_of_others));
      threshold += sizes * product.storing_bound() / (1 - product.storing_bound());
    }
    const bool agrees = std::isfinite(residual) &&
                        std::fabs(residual) <= threshold + 2 * static_cast<double>(c.columns) *
                                                               product.underflow_bound();
    if (!agrees) rows.push_back(row);
  }
  return rows;
}

// ---- Integer data: the same identity in wrapping arithmetic, with no tolerance.

template <class T>
struct Ring {
  using Word = std::conditional_t<std::is_integral_v<T>, std::uint32_t, std::uint64_t>;
  // Modulo 2^32 an error of 2^31 escapes each vector with probability 1/2. Floating-point data
  // stay under 2^53, far from 2^64, so there one vector of odd numbers is enough.
  static constexpr std::size_t kVectors = std::is_integral_v<T> ? 32 : 1;
  using Lanes = std::array<Word, kVectors>;

  struct Projected {
    Lanes lanes{};
    bool all_integers = true;
  };

  static bool is_integer(T value) {
    if constexpr (std::is_integral_v<T>) {
      return true;
    } else {
      return std::fabs(value) <= 0x1p53 &&
             static_cast<T>(static_cast<std::int64_t>(value)) == value;
    }
  }

  static Word word(T value) { return static_cast<Word>(static_cast<std::int64_t>(value)); }

  static std::vector<Projected> project(const MatrixView<T>& matrix,
                                        const std::vector<Projected>& x) {
    std::vector<Projected> result(matrix.rows);
    parallel_for(matrix.rows, matrix.columns * kVectors, [&](std::size_t begin, std::size_t end) {
      const auto add = [&](Projected& sum, T entry, const Lanes& factors) {
        if (!is_integer(entry)) {
          sum.all_integers = false;
          return;
        }
        for (std::size_t v = 0; v < kVectors; ++v) sum.lanes[v] += word(entry) * factors[v];
      };
      // The loops follow the order of the entries in memory, for the cache.
      if (matrix.column_step != 1) {
        for (std::size_t column = 0; column < matrix.columns; ++column) {
          for (std::size_t row = begin; row < end; ++row)
            add(result[row], matrix(row, column), x[column].lanes);
        }
        return;
      }
      for (std::size_t row = begin; row < end; ++row) {
        Projected sum;
        for (std::size_t column = 0; column < matrix.columns; ++column)
          add(sum, matrix(row, column), x[column].lanes);
        result[row] = sum;
      }
    });
    return result;
  }

  static std::vector<std::size_t> unequal_rows(const Expectation<T>& product,
                                               const MatrixView<T>& c) {
    const RandomField random = RandomField::secret();
    std::vector<Projected> x(c.columns);
    for (std::size_t i = 0; i < x.size(); ++i) {
      for (std::size_t v = 0; v < kVectors; ++v)
        x[i].lanes[v] = static_cast<Word>(random.bits(i * kVectors + v) | (v == 0 ? 1 : 0));
    }
    const auto got = project(c, x);
    const auto made = project(product.a, project(product.b, x));
    const auto kept = product.beta != 0 ? project(product.c0, x) : std::vector<Projected>(c.rows);
    const auto added =
        product.has_bias() ? project(product.bias, x) : std::vector<Projected>(c.rows);
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < c.rows; ++row) {
      Lanes expected{};
      for (std::size_t v = 0; v < kVectors; ++v) {
        expected[v] = word(product.alpha) * made[row].lanes[v] +
                      word(product.beta) * kept[row].lanes[v] + added[row].lanes[v];
      }
      if (!got[row].all_integers || got[row].lanes != expected) rows.push_back(row);
    }
    return rows;
  }
};

}  // namespace

template <class T>
std::vector<std::size_t> rows_that_disagree(const Expectation<T>& product, const MatrixView<T>& c) {
  return product.exact ? Ring<T>::unequal_rows(product, c) : rows_past_tolerance(product, c);
}

#define GEMMLAB_INSTANTIATE_(T, ...) \
  template std::vector<std::size_t> rows_that_disagree(const Expectation<T>&, const MatrixView<T>&);
GEMMLAB_SUM_TYPES(GEMMLAB_INSTANTIATE_)
#undef GEMMLAB_INSTANTIATE_

}  // namespace gemmlab
