// PTX's moves, conversions, comparisons, branches and arithmetic.
#include <cfenv>
#include <cmath>

#include "backends/cpu/assembly/step.hpp"

namespace gemmlab::cpu {
namespace {

// A list packs or unpacks a register.
void move(Step& step) {
  const std::span<const Argument> to = Step::items_of(step[0]), from = Step::items_of(step[1]);
  const Format format = step.format();
  const auto part_of = [&](std::size_t count) {
    return Format{.bits = format.bits * format.lanes / static_cast<int>(count)};
  };
  if (step.code.has("v2") || step.code.has("v4")) step.decline();
  Bits whole = 0;
  for (std::size_t i = 0; i < from.size(); ++i)
    whole |= part_of(from.size()).cut(step.value_in(format, from[i]))
             << i * part_of(from.size()).bits;
  for (std::size_t i = 0; i < to.size(); ++i)
    step.set(to[i], part_of(to.size()).cut(whole >> i * part_of(to.size()).bits));
}

Rounding rounding_of(const Instruction& code) {
  if (code.has("rna")) return Rounding::kAway;
  if (code.has("rz") || code.has("rzi")) return Rounding::kZero;
  if (code.has("rm") || code.has("rmi")) return Rounding::kDown;
  return code.has("rp") || code.has("rpi") ? Rounding::kUp : Rounding::kNearest;
}

double flushed(const Step& step, double value, Format format) {
  const double least = format.kind == Format::Kind::kF16 ? 0x1p-14 : 0x1p-126;
  return std::abs(value) < least && format.bits < 64 && step.code.has("ftz")
             ? std::copysign(0, value)
             : value;
}

Bits finished(const Step& step, double value, Format format) {
  if (format.is_real()) {
    if (step.code.has("sat")) value = value > 0 ? std::min(value, 1.0) : 0;
    if (step.code.has("relu") && value <= 0) value = 0;
    if (step.code.has("satfinite") && format.bits > 8)
      value = std::clamp(value, -format.largest(), format.largest());
    value = flushed(step, value, format);
  }
  return format.encoded(value, rounding_of(step.code));
}

void convert(Step& step) {
  const Format to = step.format(0), from = step.format(1);
  if (from.lanes > to.lanes || step.size() <= static_cast<std::size_t>(to.lanes / from.lanes))
    step.decline();
  if (!to.is_real() && !from.is_real() && !step.code.has("sat"))
    return step.set(0, to.widened(from.widened(step.value(1))));
  const auto converted = [&](std::size_t index) {
    // The first source, or the upper half of a pair, goes to the upper half.
    const Bits bits = from.lanes == 1 ? step.value_in(from, step[index])
                                      : step.value(1) >> (2 - index) * from.bits;
    double value = flushed(step, from.decoded(bits), from);
    const auto is_to_integer = [](const std::string& modifier) { return modifier.ends_with('i'); };
    if (std::ranges::any_of(step.code.modifiers, is_to_integer))
      value = rounded_to_integer(value, rounding_of(step.code));
    return finished(step, value, to);
  };
  step.set(0, to.lanes == 1 ? converted(1) : converted(1) << to.bits | converted(2));
}

double real_result(const Step& step, double a, double b, double c) {
  const std::string_view name = step.code.name;
  if (name == "add") return a + b;
  if (name == "sub") return a - b;
  if (name == "mul") return a * b;
  if (name == "div") return a / b;
  if (name == "fma" || name == "mad")
    return step.format().kind == Format::Kind::kF32 ? std::fmaf(a, b, c) : std::fma(a, b, c);
  if (name == "min") return std::fmin(a, b);
  if (name == "max") return std::fmax(a, b);
  if (name == "neg") return -a;
  if (name == "abs") return std::abs(a);
  if (name == "rcp") return 1 / a;
  if (name == "sqrt") return std::sqrt(a);
  if (name == "rsqrt") return 1 / std::sqrt(a);
  if (name == "ex2") return std::exp2(a);
  if (name == "lg2") return std::log2(a);
  if (name == "tanh") return std::tanh(a);
  step.decline();
}

void real_arithmetic(Step& step) {
  const Format format = step.format();
  Bits all = 0;
  for (int lane = 0; lane < format.lanes; ++lane) {
    // These are volatile so that the operation stays between the changes of the rounding mode.
    volatile double values[3] = {};
    for (std::size_t i = 1; i < std::min<std::size_t>(step.size(), 4); ++i)
      values[i - 1] = flushed(
          step, format.decoded(step.value_in(format, step[i]) >> lane * format.bits), format);
    const Rounding rounding = rounding_of(step.code);
    const int before = std::fegetround();
    std::fesetround(
        std::array{FE_TONEAREST, FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}.at(
            static_cast<int>(rounding)));
    values[0] = real_result(step, values[0], values[1], values[2]);
    std::fesetround(before);
    all |= finished(step, values[0], format) << lane * format.bits;
  }
  step.set(0, all);
}

Bits permuted(Bits a, Bits b, Bits selectors) {
  const Bits bytes = (a & UINT32_MAX) | b << 32;
  Bits result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    const Bits byte = bytes >> (selectors & 7) * 8 & 0xFF;
    result |= ((selectors & 8) != 0 ? (byte >> 7) * 0xFF : byte) << 8 * i;
  }
  return result;
}

Bits bit_result(const Step& step, Bits a, Bits b, Bits c) {
  const std::string_view name = step.code.name;
  const Format format = step.format();
  if (name == "and") return a & b;
  if (name == "or") return a | b;
  if (name == "xor") return a ^ b;
  if (name == "not") return ~a;
  if (name == "popc") return std::popcount(format.cut(a));
  if (name == "prmt") return permuted(a, b, c);
  const unsigned shift = b;
  if (name == "shl") return shift < 64 ? a << shift : 0;
  const auto shifted = [&](unsigned by) -> Bits {
    return format.kind == Format::Kind::kSigned ? static_cast<std::int64_t>(a) >> std::min(by, 63U)
           : by < 64                            ? a >> by
                                                : 0;
  };
  if (name == "shr") return shifted(shift);
  if (name == "bfe")
    return (c & 0xFF) == 0
               ? 0
               : Format{format.kind, std::min<int>(c & 0xFF, 64)}.widened(shifted(shift & 0xFF));
  if (name != "lop3" || step.size() < 5) step.decline();
  Bits result = 0;
  for (int row = 0; row < 8; ++row) {
    if ((step.value(4) >> row & 1) != 0)
      result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

void arithmetic(Step& step) {
  const Format format = step.format();
  if (format.is_real()) return real_arithmetic(step);
  if (step.code.has("sat")) step.decline();
  __extension__ using Wide = __int128;
  const auto input = [&](std::size_t index) -> Wide {
    if (index >= step.size()) return 0;
    const Bits bits = step.value(index);
    return format.kind == Format::Kind::kSigned ? Wide{format.widened(bits)}
                                                : Wide{format.cut(bits)};
  };
  const std::string_view name = step.code.name;
  const Wide a = input(1), b = input(2);
  const auto result = [&]() -> Wide {
    if (name == "add") return a + b;
    if (name == "sub") return a - b;
    if (name == "min") return std::min(a, b);
    if (name == "max") return std::max(a, b);
    if (name == "neg") return -a;
    if (name == "abs") return std::max(a, -a);
    if (name == "div") return b != 0 ? a / b : -1;
    if (name == "rem") return b != 0 ? a % b : -1;
    if (name != "mul" && name != "mad")
      return bit_result(step, a, step.size() > 2 ? step.value(2) : 0, input(3));
    Wide product = 0;
    static_cast<void>(__builtin_mul_overflow(a, b, &product));
    return static_cast<Bits>(product >> (step.code.has("hi") ? format.bits : 0)) +
           (step.size() > 3 ? step.value(3) : 0);
  }();
  step.set(0, step.code.has("wide") ? static_cast<Bits>(result) : format.cut(result));
}

void compare(Step& step) {
  const Format format = step.format();
  if (format.lanes > 1 || step.code.modifiers.empty()) step.decline();
  const Bits a = step.value_in(format, step[1]), b = step.value_in(format, step[2]);
  const std::partial_ordering order = format.is_real() ? format.decoded(a) <=> format.decoded(b)
                                      : format.kind == Format::Kind::kSigned
                                          ? format.widened(a) <=> format.widened(b)
                                          : format.cut(a) <=> format.cut(b);
  const std::string& test = step.code.modifiers.front();
  const std::string_view kind = std::string_view(test).substr(0, 2);
  const std::string_view passing = std::is_lt(order)   ? "lt le ne lo ls nu"
                                   : std::is_gt(order) ? "gt ge ne hi hs nu"
                                                       : "eq le ge ls hs nu";
  const bool holds = order == std::partial_ordering::unordered
                         ? test.ends_with('u') || test == "nan"
                         : passing.find(kind) != std::string_view::npos;
  const bool other = step.size() > 3 && step.value(3) != 0;
  for (bool own = holds; const Argument& result : Step::items_of(step[0])) {
    step.set(result, step.code.has("and")  ? own && other
                     : step.code.has("or") ? own || other
                                           : own != other);
    own = !own;
  }
}

}  // namespace

std::span<const Opcode> arithmetic_opcodes() {
  static constexpr Opcode kRows[] = {
      {"mov", move, 2, 1},
      {"cvt", convert, 2, 2, "rn rna rz rm rp rni rzi rmi rpi ftz sat satfinite relu"},
      {"add sub mul mad fma div rem min max neg abs rcp sqrt rsqrt ex2 lg2 tanh and or xor not shl "
       "shr popc prmt bfe lop3",
       arithmetic, 2, 1, "lo hi wide rn rz rm rp ftz sat relu approx full"},
      {"setp", compare, 3, 1,
       "eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan and or xor"},
      {"selp",
       [](Step& step) {
         step.set(0, step.value_in(step.format(), step[step.value(3) != 0 ? 1 : 2]));
       },
       4, 1},
      {"bra", [](Step& step) { step.next = step.code.target; }, 1},
      {"trap", [](Step& /*step*/) { __builtin_trap(); }},
      {"nanosleep setmaxnreg griddepcontrol", do_nothing, 0, 0, "inc dec launch_dependents wait"}};
  return kRows;
}

}  // namespace gemmlab::cpu
