#include "model/settings.hpp"

#include <algorithm>
#include <gemmlab/activation.hpp>

namespace gemmlab {
namespace {

std::vector<std::string> layout_names() {
  std::vector<std::string> names;
  std::ranges::transform(GemmLayout::all(), std::back_inserter(names), &GemmLayout::name);
  return names;
}

}  // namespace

const std::vector<Setting>& all_settings() {
  using enum Setting::Place;
  constexpr int kMostBlocks = 1 << 28;
  // clang-format off
  static const std::vector<Setting> table{
      {.name = "alpha", .member = &Settings::alpha, .help = "C = alpha A B + beta C (1)",
       .problems = {"gemm"}, .place = kEveryRecord, .column = 8, .always_repeated = true},
      {.name = "beta", .member = &Settings::beta, .help = "See alpha (0)",
       .problems = {"gemm"}, .place = kEveryRecord, .column = 9, .always_repeated = true},
      {.name = "pad", .member = &Settings::pad, .help = "Elements added to every row pitch (0)",
       .most = 1 << 20, .problems = {"gemm", "packed"}, .place = kEveryRecord, .column = 10,
       .always_repeated = true},
      {.name = "pad_a", .member = &Settings::pad_a, .help = "More elements, for the pitch of A alone (0)",
       .most = 1 << 20, .problems = {"gemm", "packed"}, .place = kIfUnusual, .column = 74},
      {.name = "pad_b", .member = &Settings::pad_b, .help = "More elements, for the pitch of B alone (0)",
       .most = 1 << 20, .problems = {"gemm", "packed"}, .place = kIfUnusual, .column = 75},
      {.name = "pad_c", .member = &Settings::pad_c, .help = "More elements, for the pitch of C alone (0)",
       .most = 1 << 20, .problems = {"gemm", "packed"}, .place = kIfUnusual, .column = 76},
      {.name = "inputs", .member = &Settings::inputs, .value_name = "KINDS", .help = "{choices} (uniform)",
       .choices = {"uniform", "normal", "wide", "tiny", "huge", "skewed", "zero_rows", "nan_c",
                   "extreme", "sparse", "triangular"},
       .column = 11, .always_repeated = true},
      {.name = "cache", .member = &Settings::cache, .value_name = "STATES",
       .help = "warm or cold (warm)", .choices = {"warm", "cold"}, .column = 12},
      {.name = "sustained", .member = &Settings::sustained, .value_name = "SECONDS",
       .help = "Launch back to back until the clock has settled, and measure speed and energy for this long (0)",
       .most = 3600, .place = kIfUnusual, .column = 93},
      // Not for a gemm: a kernel could skip every launch but the first, and C would not show it.
      {.name = "batch", .member = &Settings::batch, .value_name = "COUNTS",
       .help = "Launches back to back in one sample, for stacks (1)", .least = 1, .most = 100'000,
       .problems = {"stack", "transpose"}, .column = 44},
      {.name = "threads", .member = &Settings::threads, .value_name = "COUNTS",
       .help = "For kernels that run on the host: a number, or all (1)", .least = 1, .most = 1024,
       .counts_cores = true, .place = kOnHost, .column = 45},
      {.name = "layout", .member = &Settings::layout, .value_name = "CODES",
       .help = "How A, B and C are stored: r (row-major) or c (column-major) for each (rrr)",
       .choices = layout_names(),
       .problems = {"gemm"}, .column = 66, .always_repeated = true},
      {.name = "precision", .member = &Settings::precision, .value_name = "DIGITS",
       .help = "Judge products and sums at tf32, f16, bf16, f32 or a number of bits (full)",
       .choices = {"full", "tf32", "f16", "bf16", "f32"},
       .problems = {"gemm"}, .place = kIfUnusual, .column = 72},
      {.name = "c_dtype", .member = &Settings::c_dtype, .value_name = "TYPES",
       .help = "The type of C: same or f32 for 16 bits (same), and bf16, f16, f32 or i32 for 8 (bf16)",
       .choices = {"same", "f32", "bf16", "f16", "i32"}, .problems = {"gemm"}, .place = kIfUnusual, .column = 73},

      {.name = "batch_count", .member = &Settings::batch_count, .value_name = "COUNTS",
       .help = "Products of this shape in one launch (1)", .least = 1, .most = 1 << 28,
       .problems = {"gemm"}, .place = kIfUnusual, .column = 80},
      {.name = "batch_gap", .member = &Settings::batch_gap,
       .help = "Elements between the matrices of a batch (0)", .most = 1 << 20,
       .problems = {"gemm"}, .place = kIfUnusual, .column = 81},
      {.name = "broadcast", .member = &Settings::broadcast, .value_name = "OPERANDS",
       .help = "The operand that a whole batch shares: {choices} (none)", .choices = {"none", "a", "b"},
       .problems = {"gemm"}, .place = kIfUnusual, .column = 82},
      {.name = "bias", .member = &Settings::bias, .value_name = "SIDES",
       .help = "Adds a value for each column of C (n), for each row (m), or none (none)",
       .choices = {"none", "n", "m"}, .problems = {"gemm"}, .place = kIfUnusual, .column = 83},
      {.name = "bias_dtype", .member = &Settings::bias_dtype, .value_name = "TYPES",
       .help = "The type of the bias where A and B have 16 bits or 8: same or f32 (same)",
       .choices = {"same", "f32"}, .problems = {"gemm"}, .place = kIfUnusual, .column = 84},
      {.name = "activation", .member = &Settings::activation, .value_name = "FUNCTIONS",
       .help = "Applied to each entry of C last: {choices}, or a C++ expression in x (none)",
       .choices = {kActivationNames.begin(), kActivationNames.end()}, .takes_expression = true,
       .problems = {"gemm"}, .place = kIfUnusual, .column = 85},

      {.name = "scales", .member = &Settings::scales, .value_name = "KINDS",
       .help = "What shares a scale in 8-bit operands: {choices} (none)",
       .choices = {"none", "tensor", "row", "block"}, .problems = {"gemm"}, .place = kIfUnusual, .column = 86},
      {.name = "scale_layout", .member = &Settings::scale_layout, .value_name = "ORDERS",
       .help = "How the block scales of A and B are stored: {choices} (same, as each operand is)",
       .choices = {"same", "rr", "rc", "cr", "cc", "deepgemm", "cublas"}, .problems = {"gemm"},
       .place = kIfUnusual, .column = 87},

      {.name = "alpha_imag", .member = &Settings::alpha_imag, .help = "The imaginary part of alpha, for a complex dtype (0)",
       .problems = {"gemm"}, .place = kIfUnusual, .column = 88},
      {.name = "beta_imag", .member = &Settings::beta_imag, .help = "The imaginary part of beta (0)",
       .problems = {"gemm"}, .place = kIfUnusual, .column = 89},
      {.name = "conjugate", .member = &Settings::conjugate, .value_name = "OPERANDS",
       .help = "The complex operands whose conjugates are multiplied: {choices} (none)",
       .choices = {"none", "a", "b", "ab"}, .problems = {"gemm"}, .place = kIfUnusual, .column = 90},
      {.name = "symmetric", .member = &Settings::symmetric, .help = "Whether A and B are symmetric (false)",
       .problems = {"gemm"}, .place = kIfUnusual, .column = 92},

      {.name = "bits", .member = &Settings::bits, .help = "Of each entry of B: 4, 8 or 16 (8)",
       .least = 4, .most = 16, .problems = {"packed"}, .place = kBesideSizes, .column = 46,
       .always_shown = true},
      {.name = "signed", .member = &Settings::is_signed, .help = "Whether B is signed (false)",
       .problems = {"packed"}, .place = kBesideSizes, .column = 47},
      {.name = "stack_size", .member = &Settings::stack_size,
       .help = "Entries in the stack (30000)", .least = 1, .most = kMostBlocks,
       .problems = {"stack", "transpose"}, .place = kBesideSizes, .column = 48},
      {.name = "nc", .member = &Settings::nc, .help = "Blocks of C (stack_size / 16)",
       .least = 1, .most = kMostBlocks, .problems = {"stack"}, .place = kBesideSizes, .column = 49},
      {.name = "na", .member = &Settings::na, .help = "Blocks of A (10 nc)",
       .least = 1, .most = kMostBlocks, .problems = {"stack"}, .place = kBesideSizes, .column = 50},
      {.name = "nb", .member = &Settings::nb, .help = "Blocks of B (10 nc)",
       .least = 1, .most = kMostBlocks, .problems = {"stack"}, .place = kBesideSizes, .column = 51},
      {.name = "sorted", .member = &Settings::sorted, .help = "False shuffles the stack (true)",
       .problems = {"stack", "transpose"}, .place = kBesideSizes, .column = 52},
      {.name = "padded", .member = &Settings::padded,
       .help = "Whether blocks lie in padded slots, as in DBCSR's drivers (false)",
       .problems = {"stack", "transpose"}, .place = kBesideSizes, .column = 53},
      {.name = "offset", .member = &Settings::offset,
       .help = "Blocks before those of the stack, which must stay (0)", .most = kMostBlocks,
       .problems = {"transpose"}, .place = kBesideSizes, .column = 54},
  };
  // clang-format on
  return table;
}

const std::vector<const Setting*>& settings_in_sweep_order() {
  static const std::vector<const Setting*> ordered = [] {
    std::vector<const Setting*> rows;
    for (const Setting& setting : all_settings()) rows.push_back(&setting);
    const auto others = std::ranges::stable_partition(rows, &Setting::is_problems_own);
    std::ranges::sort(rows.begin(), others.begin(), {}, &Setting::name);
    return rows;
  }();
  return ordered;
}

const Setting* find_setting(const std::string& name) {
  const auto found = std::ranges::find(all_settings(), name, &Setting::name);
  return found == all_settings().end() ? nullptr : &*found;
}

Settings with_problems_own(Settings settings, const Settings& own) {
  for (const Setting& setting : all_settings()) {
    if (setting.is_problems_own()) setting.set(settings, setting.of(own));
  }
  return settings;
}

Setting::Value Setting::of(const Settings& settings) const {
  return std::visit([&](auto field) { return Value(settings.*field); }, member);
}

void Setting::set(Settings& settings, const Value& value) const {
  std::visit([&]<class T>(T Settings::* field) { settings.*field = std::get<T>(value); }, member);
}

bool Setting::is_taken_by(const std::string& problem) const {
  return problems.empty() || std::ranges::find(problems, problem) != problems.end();
}

}  // namespace gemmlab
