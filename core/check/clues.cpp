#include "check/clues.hpp"

#include <spdlog/fmt/fmt.h>

#include <gemmlab/elements.hpp>
#include "check/verdict.hpp"
#include "support/random.hpp"

namespace gemmlab {
namespace {

// Views the same dense memory as column-major or as row-major.
template <class T>
MatrixView<T> reread(const MatrixView<T>& view, bool by_columns) {
  return by_columns ? MatrixView<T>{view.data, view.rows, view.columns, 1, view.rows}
                    : MatrixView<T>{view.data, view.rows, view.columns, view.columns, 1};
}

// Whether a sample of the written entries is right when the operands are read in `layout`. With
// `roughly`, an entry may be off by as much as 16-bit sums would make it.
template <class T>
bool fits(Expectation<T> product, const MatrixView<T>& given, GemmLayout layout, bool roughly) {
  constexpr std::size_t kMostSamples = 256, kEnough = 24;
  product.exact = product.is_exact_if_misread;
  product.a = reread(product.a, layout.a_by_columns);
  product.b = reread(product.b, layout.b_by_columns);
  product.c0 = reread(product.c0, layout.c_by_columns);
  const MatrixView<T> c = reread(given, layout.c_by_columns);
  const RandomField random(1);
  std::size_t right = 0;
  for (std::size_t sample = 0; sample < kMostSamples && right < kEnough; ++sample) {
    const std::size_t row = random.below(c.rows, 2 * sample);
    const std::size_t column = random.below(c.columns, 2 * sample + 1);
    if (is_unwritten(product, row, column, c(row, column))) continue;
    const Expected entry = product.entry(row, column);
    const long double slack = entry.magnitude / std::sqrt(product.a.columns) / 8;
    if (roughly ? !(std::fabs(c(row, column) - entry.value) <= slack)
                : !product.accepts(c(row, column), entry))
      return false;
    ++right;
  }
  return right == kEnough;
}

struct CoarseType {
  int digits;
  const char* names;
};
constexpr std::array<CoarseType, 3> kCoarseTypes{{{24, "FP32"}, {11, "TF32 or FP16"}, {8, "BF16"}}};

using Rounding = double (*)(double);

double with_digits(double value, int digits, Rounding round) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return std::ldexp(round(std::ldexp(fraction, digits)), exponent - digits);
}

template <class T>
bool is_from_rounded_inputs(Expectation<T> product, T got, std::size_t row, std::size_t column,
                            int a_digits, int b_digits, Rounding round) {
  const std::size_t k = product.a.columns;
  std::vector<T> a_row(k);
  std::vector<T> b_column(k);
  for (std::size_t i = 0; i < k; ++i) {
    a_row[i] = static_cast<T>(with_digits(product.a(row, i), a_digits, round));
    b_column[i] = static_cast<T>(with_digits(product.b(i, column), b_digits, round));
  }
  product.a = {a_row.data(), product.a.rows, k, 0};
  product.b = {b_column.data(), k, product.b.columns, 1, 0};
  return product.accepts(got, product.entry(row, column));
}

}  // namespace

template <class T>
Clues find_clues(const Expectation<T>& product, const MatrixView<T>& c, GemmLayout layout,
                 bool dense) {
  constexpr double kLowestOfSilu = -0.28;
  Clues clues{.looks_activated = true};
  for (std::size_t row = 0; row < c.rows; ++row) {
    for (std::size_t column = 0; column < c.columns; ++column) {
      if (is_unwritten(product, row, column, c(row, column))) {
        ++clues.unwritten;
        continue;
      }
      clues.looks_activated = clues.looks_activated && c(row, column) >= kLowestOfSilu;
      clues.written_rows = row + 1;
      clues.written_columns = std::max(clues.written_columns, column + 1);
    }
  }
  if (!dense || c.rows * c.columns < 4) return clues;
  // A small shape can fit several layouts. The last that fits is reported, so the usual ones come
  // last.
  constexpr std::array<GemmLayout, 8> kOthers{"crc", "ccr", "rrc", "rcc",
                                              "crr", "rcr", "ccc", "rrr"};
  // Many 16-bit kernels both use another layout and sum in 16 bits, so a rough fit is tried too.
  const bool may_be_rough = product.is_exact_if_misread && !std::is_integral_v<T>;
  for (const bool roughly : {false, true}) {
    if (clues.fitting_layout || (roughly && !may_be_rough) || fits(product, c, layout, roughly))
      break;
    for (const GemmLayout other : kOthers) {
      if (fits(product, c, other, roughly)) clues.fitting_layout = other;
    }
  }
  return clues;
}

template <class T>
bool is_finite(const MatrixView<T>& c) {
  for (std::size_t row = 0; row < c.rows; ++row) {
    for (std::size_t column = 0; column < c.columns; ++column) {
      if (!std::isfinite(c(row, column))) return false;
    }
  }
  return true;
}

template <class T>
std::string lower_precision_in(const Expectation<T>& product, const MatrixView<T>& c,
                               std::size_t row, std::span<const std::size_t> columns) {
  constexpr int kAll = std::numeric_limits<T>::digits;
  const std::array<Rounding, 3> roundings{[](double x) { return std::nearbyint(x); },
                                          [](double x) { return std::round(x); },
                                          [](double x) { return std::trunc(x); }};
  for (const auto& [digits, names] : kCoarseTypes) {
    if (std::is_integral_v<T> || product.activation != nullptr ||
        digits >= product.type_of_c.digits())
      continue;
    for (const auto& [a_digits, b_digits, which] :
         {std::tuple(digits, digits, "inputs"), {digits, kAll, "A"}, {kAll, digits, "B"}}) {
      for (const Rounding round : roundings) {
        const auto is_so = [&, a = a_digits, b = b_digits](std::size_t column) {
          return is_from_rounded_inputs(product, c(row, column), row, column, a, b, round);
        };
        if (std::ranges::all_of(columns, is_so))
          return fmt::format("it is what {} rounded to {} digits would give, as in {}", which,
                             digits, names);
      }
    }
    // An entry points to sums in this type if it fits in that type, the right value does
    // not, and the error is no larger than such sums would give.
    const auto is_coarse_sum = [&, kept = digits](std::size_t column) {
      const Expected entry = product.entry(row, column);
      const auto fits = [&](double value) {
        return with_digits(value, kept, roundings[0]) == value;
      };
      return fits(c(row, column)) && !fits(static_cast<double>(entry.value)) &&
             std::fabs(c(row, column) - entry.value) <=
                 std::fmin(std::fabs(entry.value) / 2,
                           std::ldexp(entry.magnitude, -kept) * (2 + std::sqrt(product.a.columns)));
    };
    if (std::ranges::all_of(columns, is_coarse_sum))
      return fmt::format("the results have only {} digits, as in {}", digits, names);
  }
  return {};
}

#define GEMMLAB_INSTANTIATE_(T, ...)                                                        \
  template Clues find_clues(const Expectation<T>&, const MatrixView<T>&, GemmLayout, bool); \
  template bool is_finite(const MatrixView<T>&);                                            \
  template std::string lower_precision_in(const Expectation<T>&, const MatrixView<T>&,      \
                                          std::size_t, std::span<const std::size_t>);
GEMMLAB_SUM_TYPES(GEMMLAB_INSTANTIATE_)
#undef GEMMLAB_INSTANTIATE_

}  // namespace gemmlab
