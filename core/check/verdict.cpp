#include "check/verdict.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include <gemmlab/elements.hpp>
#include "check/activated_entries.hpp"
#include "check/fault_text.hpp"
#include "check/projection.hpp"
#include "support/random.hpp"

namespace gemmlab {
namespace {

// The spot check takes this many rows and columns, and compares where they cross.
constexpr std::size_t kSampledLines = 48;

Indices sample_lines(std::size_t count, const RandomField& random) {
  std::set<std::size_t> chosen{0, count - 1};
  for (std::size_t attempt = 0; chosen.size() < std::min(count, kSampledLines); ++attempt)
    chosen.insert(random.below(count, attempt));
  return {chosen.begin(), chosen.end()};
}

// The sums of one row share no entry of B, so their partial sums are independent, and cannot all be
// unusually large. Each of `sizes` is the least mean partial sum that would explain the error of
// one entry, divided by that entry's norm. The mean of exp(size^2 / 4) is under exp(0.6), so a
// right kernel exceeds this limit with a chance under exp(-39.2), which is about 1e-17.
bool are_too_large_together(const std::vector<double>& sizes) {
  const double squares = std::inner_product(sizes.begin(), sizes.end(), sizes.begin(), 0.0);
  return squares > 4 * (39.2 + 0.6 * static_cast<double>(sizes.size()));
}

// Counts the results that lie clearly inside their exact values, and those that lie clearly
// outside. Rounding gives as many of each.
struct RoundingTally {
  std::size_t inside = 0, outside = 0;

  void add(long double got, long double exact, double unit_roundoff) {
    const long double gap = std::fabs(got) - std::fabs(exact);
    if (got != 0 && std::fabs(gap) > std::fabs(exact) * unit_roundoff / 8)
      ++(gap < 0 ? inside : outside);
  }
  [[nodiscard]] bool shows_truncation() const { return inside >= 40 + 20 * outside; }
};

// Fills in the finding's accuracy, and returns the rows in which a sampled entry is wrong. If none
// is, it returns the rows whose errors are together larger than rounding allows.
template <class T>
Indices spot_check(const Expectation<T>& product, const MatrixView<T>& c, std::uint64_t seed,
                   Finding& finding) {
  Accuracy& accuracy = finding.accuracy;
  const Indices rows = sample_lines(c.rows, RandomField(seed).branch(0));
  const Indices columns = sample_lines(c.columns, RandomField(seed).branch(1));
  const std::vector<T> a_rows = gather_rows(product.a, rows);
  const std::vector<T> b_columns = gather_rows(product.b.transposed(), columns);
  std::vector<Expected> expected(rows.size() * columns.size());
  parallel_for(expected.size(), product.a.columns, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) {
      // Every row of this A is the gathered row, and every column of this B the gathered column, so
      // that the sum reads contiguous memory.
      Expectation<T> gathered = product;
      gathered.a = {&a_rows[at / columns.size() * product.a.columns], c.rows, product.a.columns, 0};
      gathered.b = {&b_columns[at % columns.size() * product.b.rows], product.b.rows, c.columns, 1,
                    0};
      expected[at] = gathered.entry(rows[at / columns.size()], columns[at % columns.size()]);
    }
  });

  Indices wrong;
  long double squares = 0;
  long double squares_of_values = 0;
  long double worst = -1;
  RoundingTally roundings;
  std::vector<std::vector<double>> sizes_in_row(rows.size());
  std::vector<std::vector<double>> sizes_in_column(columns.size());
  for (std::size_t at = 0; at < expected.size(); ++at) {
    const std::size_t row = rows[at / columns.size()];
    const T got = c(row, columns[at % columns.size()]);
    if (!product.accepts(got, expected[at]) && (wrong.empty() || wrong.back() != row))
      wrong.push_back(row);
    if (std::isinf(expected[at].tolerance_after_activation) || std::isnan(expected[at].value))
      continue;
    const long double error = std::fabs(got - expected[at].value);
    roundings.add(got, expected[at].value, product.unit_roundoff());
    squares += error * error;
    squares_of_values += expected[at].value * expected[at].value;
    if (product.activation == nullptr && expected[at].norm > 0 && product.bound_on_sums() < 1) {
      const long double of_sum =
          (error - product.underflow_bound() - product.storing_error(expected[at])) /
          (1 + product.storing_bound());
      const long double sums = of_sum / product.bound_on_sums() - expected[at].kept;
      const auto size = static_cast<double>(std::fmax(0, sums / expected[at].norm));
      sizes_in_row[at / columns.size()].push_back(size);
      sizes_in_column[at % columns.size()].push_back(size);
    }
    if (error > worst) {
      worst = error;
      accuracy.worst.expected = static_cast<double>(expected[at].value);
      accuracy.worst.got = got;
    }
    if (expected[at].magnitude > 0) {
      const auto units =
          static_cast<double>(error / expected[at].magnitude / product.unit_roundoff());
      accuracy.error_max_units = std::max(accuracy.error_max_units, units);
    }
  }
  accuracy.error_rms =
      static_cast<double>(std::sqrt(squares / static_cast<long double>(expected.size())));
  const long double bits = squares > 0 ? std::log2(squares_of_values / squares) / 2 : INFINITY;
  accuracy.bits = static_cast<double>(std::clamp<long double>(bits, 0, product.type_of_c.digits()));
  // Tensor cores cut their sums too, which is no choice of the kernel's.
  finding.is_truncated = product.type_of_c.has_wider_sums() && product.precision.digits == 0 &&
                         product.has_random_signs && product.activation == nullptr &&
                         roundings.shows_truncation();
  if (!wrong.empty()) return wrong;
  const bool any_column = std::ranges::any_of(sizes_in_column, are_too_large_together);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (any_column || are_too_large_together(sizes_in_row[i])) wrong.push_back(rows[i]);
  }
  return wrong;
}

// Tests an entry of exact single-term data. T is enough for those, and is several times as fast
// as long double.
template <class T>
bool is_picked_entry(const Expectation<T>& product, T got, std::size_t row, std::size_t column) {
  const std::size_t pick = product.pick_for(row, column);
  const T kept = product.beta != 0 ? product.beta * product.c0(row, column) : 0;
  const T x = product.alpha * (product.a(row, pick) * product.b(pick, column)) + kept +
              product.bias_at(row, column);
  return product.activation != nullptr ? product.activation->surely_accepts(got, x, 0) : got == x;
}

// Each entry costs one product here, so all are compared.
template <class T>
Indices compare_picks(const Expectation<T>& product, const MatrixView<T>& c,
                      double& relative_error) {
  std::vector<double> worst(c.rows);
  const long double bound = product.exact ? 0 : product.relative_bound() + product.storing_bound();
  const long double underflow = product.underflow_bound();
  parallel_for(c.rows, 4 * c.columns, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      for (std::size_t column = 0; column < c.columns; ++column) {
        if (product.exact && is_picked_entry(product, c(row, column), row, column)) continue;
        const Expected entry = product.entry(row, column);
        const long double error = std::fabs(c(row, column) - entry.value);
        if (product.activation != nullptr ? product.accepts(c(row, column), entry)
                                          : error <= bound * entry.magnitude + underflow)
          continue;
        worst[row] =
            std::fmax(worst[row],
                      std::isnan(error) ? INFINITY : static_cast<double>(error / entry.magnitude));
      }
    }
  });
  relative_error = std::ranges::max(worst);
  Indices wrong;
  for (std::size_t row = 0; row < c.rows; ++row) {
    if (worst[row] > 0) wrong.push_back(row);
  }
  return wrong;
}

template <class T>
Indices wrong_rows_of(const Suspect& suspect, const Expectation<T>& product,
                      const MatrixView<T>& c) {
  if (suspect.is_in_column)
    return wrong_in_row(product.transposed(), c.transposed(), suspect.line, suspect.first,
                        suspect.count);
  return wrong_in_row(product, c, suspect.line, suspect.first, suspect.count).empty()
             ? Indices()
             : Indices{suspect.line};
}

// The test that covers every entry.
template <class T>
Indices wrong_rows(const Expectation<T>& product, const MatrixView<T>& c, double& relative_error) {
  if (!product.picks.empty()) return compare_picks(product, c, relative_error);
  return product.activation != nullptr ? rows_with_a_wrong_entry(product, c)
                                       : rows_that_disagree(product, c);
}

// Errors in a column of small numbers stay under the thresholds of the rows in Freivalds' test.
template <class T>
Indices wrong_columns(const Expectation<T>& product, const MatrixView<T>& c) {
  if (product.exact || !product.picks.empty() || product.activation != nullptr) return {};
  return rows_that_disagree(product.transposed(), c.transposed());
}

}  // namespace

template <class T>
bool has_no_wrong_line(const Expectation<T>& product, const MatrixView<T>& c) {
  double relative_error = 0;
  return wrong_rows(product, c, relative_error).empty() && wrong_columns(product, c).empty();
}

template <class T>
Finding judge(const Expectation<T>& product, const MatrixView<T>& c, std::uint64_t sample_seed,
              const Suspect& suspect) {
  Finding finding;
  if (std::is_integral_v<T>) finding.accuracy.bits = 8 * sizeof(T);
  const bool is_rounded = !product.exact && product.picks.empty();
  Indices rows = wrong_rows(product, c, finding.relative_error);
  if (rows.empty()) rows = wrong_rows_of(suspect, product, c);
  if (rows.empty() && is_rounded) rows = spot_check(product, c, sample_seed, finding);
  if (rows.empty()) {
    const Indices columns = wrong_columns(product, c);
    if (!columns.empty())
      rows = wrong_in_row(product.transposed(), c.transposed(), columns.front());
  }
  if (!rows.empty()) describe_fault(finding, product, c, rows);
  return finding;
}

#define GEMMLAB_INSTANTIATE_(T, ...)                                                 \
  template bool has_no_wrong_line(const Expectation<T>&, const MatrixView<T>&);      \
  template Finding judge(const Expectation<T>&, const MatrixView<T>&, std::uint64_t, \
                         const Suspect&);
GEMMLAB_SUM_TYPES(GEMMLAB_INSTANTIATE_)
#undef GEMMLAB_INSTANTIATE_

}  // namespace gemmlab
