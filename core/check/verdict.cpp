#include "check/verdict.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <numeric>
#include <set>

#include <gemmlab/elements.hpp>
#include "check/activated_entries.hpp"
#include "check/clues.hpp"
#include "check/projection.hpp"
#include "support/random.hpp"

namespace gemmlab {
namespace {

using Indices = std::vector<std::size_t>;

// The spot check takes this many rows and columns, and compares where they cross.
constexpr std::size_t kSampledLines = 48;

Indices sample_lines(std::size_t count, const RandomField& random) {
  std::set<std::size_t> chosen{0, count - 1};
  for (std::size_t attempt = 0; chosen.size() < std::min(count, kSampledLines); ++attempt)
    chosen.insert(random.below(count, attempt));
  return {chosen.begin(), chosen.end()};
}

template <class T>
std::vector<T> gather_rows(const MatrixView<T>& matrix, const Indices& rows) {
  std::vector<T> dense(rows.size() * matrix.columns);
  for (std::size_t column = 0; column < matrix.columns; ++column) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      dense[i * matrix.columns + column] = matrix(rows[i], column);
  }
  return dense;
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
Indices wrong_in_row(const Expectation<T>& product, const MatrixView<T>& c, std::size_t row,
                     std::size_t first = 0, std::size_t most = SIZE_MAX) {
  const std::vector<Expected> expected = product.row_part(row, first, std::min(most, c.columns));
  Indices wrong;
  for (std::size_t column = first; column < first + expected.size(); ++column) {
    if (!product.accepts(c(row, column), expected[column - first])) wrong.push_back(column);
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

// The lines of the user's C, of which each is `parts` here.
Indices whole_lines(Indices lines, std::size_t parts) {
  for (std::size_t& line : lines) line /= parts;
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  return lines;
}

std::string span_of(const Indices& lines, std::size_t count, std::size_t parts, const char* noun) {
  const Indices found = whole_lines(lines, parts);
  const std::size_t total = count / parts;
  if (found.size() == 1) return fmt::format("{} {}", noun, found.front());
  if (found.size() == total) return fmt::format("all {} {}s", total, noun);
  return fmt::format("{} of {} {}s ({} to {})", found.size(), total, noun, found.front(),
                     found.back());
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

// Names the mistake with the bias or the activation that gives the result, if one does.
template <class T, class Test>
std::string slip_in_epilogue(const Expectation<T>& product, Test is_result_of) {
  constexpr int kMostSplits = 32;
  Expectation<T> other = product;
  other.activation = nullptr;
  if (product.activation != nullptr && is_result_of(other)) return "the activation is not applied";
  if (!product.has_bias()) return {};
  other = product;
  const std::size_t length = product.bias.row_step != 0 ? product.bias.rows : product.bias.columns;
  std::vector<T> multiple(length);
  other.bias.data = multiple.data();
  for (int times = 0; times <= kMostSplits; ++times) {
    for (std::size_t i = 0; i < length; ++i)
      multiple[i] =
          static_cast<T>(static_cast<std::int64_t>(times) *
                         static_cast<std::common_type_t<T, std::int64_t>>(product.bias.data[i]));
    if (is_result_of(other))
      return times == 0 ? "the bias is left out there"
                        : fmt::format("the bias is added {} times", times);
  }
  return {};
}

// Names the common mistake whose product the result equals. The text is empty if there is none.
template <class T, class Test>
std::string misread_in(const Expectation<T>& product, Test is_result_of) {
  constexpr std::size_t kLongestStep = 64;
  Expectation<T> without_c0 = product;
  without_c0.beta = 0;
  if (product.is_complex()) without_c0.bias = {};
  if (product.beta != 0 && is_result_of(without_c0)) return "the old C is not added";
  if (product.is_complex()) return {};
  if (std::string slip = slip_in_epilogue(product, is_result_of); !slip.empty()) return slip;

  const std::size_t k = product.a.columns;
  if (product.a.rows == product.b.columns && is_result_of(product.transposed()))
    return "the result is transposed";
  for (const auto& [a, b, cause] :
       {std::tuple(product.a, product.b.transposed(), "B is read transposed"),
        {product.a.transposed(), product.b, "A is read transposed"},
        {product.b, product.a, "it is B * A, as from a column-major kernel"}}) {
    Expectation<T> other = product;
    other.a = a;
    other.b = b;
    other.exact = product.is_exact_if_misread;
    if (product.a.rows == k && product.b.columns == k && is_result_of(other)) return cause;
  }
  for (std::size_t dropped = 1; dropped <= std::min(kLongestStep, k - 1); ++dropped) {
    Expectation<T> shorter = product;
    shorter.a.columns -= dropped;
    if (is_result_of(shorter))
      return fmt::format("the sum lacks the last {} of its {} steps of k", dropped, k);
  }
  return {};
}

// Names the mistake with complex numbers that gives these entries of a row, if one does.
template <class T>
std::string slip_in_parts(const Expectation<T>& product, const MatrixView<T>& c, std::size_t row,
                          std::span<const std::size_t> columns) {
  // `flip` is 1 for each entry's other part.
  const auto fits = [&](const Expectation<T>& other, T sign, std::size_t flip) {
    return std::ranges::all_of(columns, [&](std::size_t column) {
      return other.accepts(sign * c(row, column),
                           other.entry(row ^ (flip * (other.row_parts - 1)),
                                       column ^ (flip * (other.column_parts - 1))));
    });
  };
  if (fits(product, 1, 1)) return "the real and imaginary parts are swapped";
  if (fits(product, -1, 0)) return "the sign is wrong";
  std::vector<T> line = gather_rows(product.a, {row});
  for (std::size_t step = 1; step < line.size(); step += 2) line[step] = -line[step];
  Expectation<T> other = product;
  other.a = {line.data(), product.a.rows, line.size(), 0};
  return fits(other, 1, 0) ? "one of the two products in that part has the wrong sign" : "";
}

// A cause counts only if it explains each of the first few wrong entries of the row.
template <class T>
std::string likely_cause(const Expectation<T>& product, const MatrixView<T>& c, std::size_t row,
                         const Indices& columns) {
  constexpr std::size_t kWitnesses = 8;

  if (columns.size() < 3) return {};
  const auto witnesses = std::span(columns).first(std::min(kWitnesses, columns.size()));
  const auto is_result_of = [&](const Expectation<T>& other) {
    return std::ranges::all_of(witnesses, [&](std::size_t column) {
      return other.accepts(c(row, column), other.entry(row, column));
    });
  };

  // Data with one term in each sum would fit too many of these mistakes.
  if (product.picks.empty()) {
    if (std::string cause = misread_in(product, is_result_of); !cause.empty()) return cause;
    if (std::string slip = product.is_complex() ? slip_in_parts(product, c, row, witnesses) : "";
        !slip.empty())
      return slip;
  }
  const std::string evidence = lower_precision_in(product, c, row, witnesses);
  return evidence.empty() ? "" : "it works in a lower precision: " + evidence;
}

template <class T>
std::string describe_entry(const Expectation<T>& product, std::size_t row, std::size_t column,
                           T got) {
  const Expected entry = product.entry(row, column);
  const std::string place = fmt::format(
      "{}{}[{}][{}]",
      !product.is_complex()                                          ? ""
      : row % product.row_parts + column % product.column_parts == 0 ? "the real part of "
                                                                     : "the imaginary part of ",
      product.result, row / product.row_parts, column / product.column_parts);
  if (is_unwritten(product, row, column, got))
    return place + " was never written" +
           (product.beta == 0 ? " (or only added to, though beta is 0)" : "");
  if (std::isnan(got)) return fmt::format("{} is NaN, not {}", place, static_cast<T>(entry.value));
  const std::string text = fmt::format("{} is {}, not {}", place, got, static_cast<T>(entry.value));
  return product.exact ? text
                       : fmt::format("{} (rounding allows {:.2g})", text,
                                     static_cast<double>(product.tolerance(entry)));
}

template <class T>
std::string describe_row(const Expectation<T>& product, const MatrixView<T>& c,
                         const Indices& rows) {
  const std::size_t row = rows.front();
  const Indices columns = wrong_in_row(product, c, row);
  if (columns.empty())
    return fmt::format("the errors in and around row {} of C add up to more than rounding allows",
                       row / product.row_parts);
  const std::string cause = likely_cause(product, c, row, columns);
  return fmt::format("{}; found in {}, and within row {} in {}{}",
                     describe_entry(product, row, columns.front(), c(row, columns.front())),
                     span_of(rows, c.rows, product.row_parts, "row"), row / product.row_parts,
                     span_of(columns, c.columns, product.column_parts, "column"),
                     cause.empty() ? "" : "; " + cause);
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
  if (!rows.empty()) finding.fault = describe_row(product, c, rows);
  finding.errors = whole_lines(rows, product.row_parts).size();
  return finding;
}

#define GEMMLAB_INSTANTIATE_(T, ...)                                                 \
  template bool has_no_wrong_line(const Expectation<T>&, const MatrixView<T>&);      \
  template Finding judge(const Expectation<T>&, const MatrixView<T>&, std::uint64_t, \
                         const Suspect&);
GEMMLAB_SUM_TYPES(GEMMLAB_INSTANTIATE_)
#undef GEMMLAB_INSTANTIATE_

}  // namespace gemmlab
