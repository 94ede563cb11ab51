#include "check/fault_text.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "check/clues.hpp"

namespace gemmlab {
namespace {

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
                         const Indices& columns, Cause& cause_for_scripts) {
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
  if (evidence.empty()) return {};
  cause_for_scripts = Cause::kLowerPrecision;
  return "it works in a lower precision: " + evidence;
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

}  // namespace

template <class T>
void describe_fault(Finding& finding, const Expectation<T>& product, const MatrixView<T>& c,
                    const Indices& rows) {
  finding.cause = Cause::kWrongValues;
  finding.errors = whole_lines(rows, product.row_parts).size();
  const std::size_t row = rows.front();
  const Indices columns = wrong_in_row(product, c, row);
  if (columns.empty()) {
    finding.fault =
        fmt::format("the errors in and around row {} of C add up to more than rounding allows",
                    row / product.row_parts);
    return;
  }
  const std::string cause = likely_cause(product, c, row, columns, finding.cause);
  finding.fault =
      fmt::format("{}; found in {}, and within row {} in {}{}",
                  describe_entry(product, row, columns.front(), c(row, columns.front())),
                  span_of(rows, c.rows, product.row_parts, "row"), row / product.row_parts,
                  span_of(columns, c.columns, product.column_parts, "column"),
                  cause.empty() ? "" : "; " + cause);
}

#define GEMMLAB_INSTANTIATE_(T, ...)                                                  \
  template void describe_fault(Finding&, const Expectation<T>&, const MatrixView<T>&, \
                               const Indices&);
GEMMLAB_SUM_TYPES(GEMMLAB_INSTANTIATE_)
#undef GEMMLAB_INSTANTIATE_

}  // namespace gemmlab
