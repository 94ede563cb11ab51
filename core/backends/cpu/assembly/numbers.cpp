#include "backends/cpu/assembly/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace gemmlab::cpu {
namespace {

struct Precision {
  int digits, least_exponent;  // as std::frexp gives it for the smallest normal value
};

Precision precision_of(Format::Kind kind) {
  using enum Format::Kind;
  return kind == kF16 ? Precision{11, -13}
                      : Precision{kind == kBf16   ? 8
                                  : kind == kTf32 ? 11
                                                  : 24,
                                  -125};
}

template <class Use>
auto with_float8(Format::Kind kind, Use use) {
  using enum Format::Kind;
  if (kind == kE4m3 || kind == kE5m2) return kind == kE4m3 ? use(E4m3()) : use(E5m2());
  return kind == kE4m3uz ? use(E4m3Fnuz()) : use(E5m2Fnuz());
}

}  // namespace

std::optional<Format> Format::named(std::string_view name) {
  using enum Kind;
  static const std::map<std::string_view, Format> reals{
      {"f16", {kF16, 16}},        {"bf16", {kBf16, 16}},     {"f16x2", {kF16, 16, 2}},
      {"bf16x2", {kBf16, 16, 2}}, {"tf32", {kTf32, 32}},     {"xf32", {kTf32, 32}},
      {"f32", {kF32, 32}},        {"f64", {kF64, 64}},       {"e4m3", {kE4m3, 8}},
      {"e5m2", {kE5m2, 8}},       {"fp8", {kE4m3uz, 8}},     {"bf8", {kE5m2uz, 8}},
      {"e4m3x2", {kE4m3, 8, 2}},  {"e5m2x2", {kE5m2, 8, 2}}, {"pred", {kUnsigned, 1}}};
  if (const auto found = reals.find(name); found != reals.end()) return found->second;
  for (const int bits : {8, 16, 32, 64}) {
    if (name.size() > 1 && name.find_first_of("busi") == 0 &&
        name.substr(1) == std::to_string(bits))
      return Format{name[0] == 's' || name[0] == 'i' ? kSigned : kUnsigned, bits};
  }
  return {};
}

double Format::decoded_byte(Bits value) const {
  return with_float8(kind, [=]<class T>(T /*element*/) -> double {
    return std::bit_cast<T>(static_cast<std::uint8_t>(value));
  });
}

// Matrix instructions read so many that each format has a table.
void Format::decode_bytes(const std::uint8_t* array, int count, double* values, int stride) const {
  static const auto tables = [] {
    std::array<std::array<double, 256>, static_cast<int>(Kind::kE5m2uz) + 1> all{};
    for (std::size_t at = 0; at < all.size() * 256; ++at)
      all[at / 256][at % 256] = Format{static_cast<Kind>(at / 256), 8}.decoded(at % 256);
    return all;
  }();
  const double* table = tables[static_cast<int>(kind)].data();
  for (std::ptrdiff_t i = 0; i < count; ++i) values[i * stride] = table[array[i]];
}

double rounded_to_integer(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::kAway:
      return std::round(value);
    case Rounding::kZero:
      return std::trunc(value);
    case Rounding::kDown:
      return std::floor(value);
    case Rounding::kUp:
      return std::ceil(value);
    default:
      return std::nearbyint(value);
  }
}

double Format::largest() const {
  const Precision own = precision_of(kind);
  return std::ldexp(1 - std::ldexp(1, -own.digits), 3 - own.least_exponent);
}

Bits Format::encoded(double value, Rounding rounding) const {
  if (kind == Kind::kF64) return std::bit_cast<Bits>(value);
  if (!is_real()) {
    const bool is_signed = kind == Kind::kSigned;
    const double end = std::ldexp(1, is_signed ? bits - 1 : bits);
    value =
        std::isnan(value) ? 0 : std::max(rounded_to_integer(value, rounding), is_signed ? -end : 0);
    if (value >= end) return cut(~Bits{0}) >> (is_signed ? 1 : 0);
    return is_signed ? static_cast<std::int64_t>(value) : static_cast<Bits>(value);
  }
  // PTX has only conversions to FP8 that round to the nearest and saturate.
  if (bits == 8)
    return with_float8(kind, [=]<class T>(T /*element*/) { return T::rounded(value); });
  if (std::isfinite(value)) {
    const Precision own = precision_of(kind);
    int exponent = 0;
    std::frexp(value, &exponent);
    const int unit = std::max(exponent, own.least_exponent) - own.digits;
    value = std::ldexp(rounded_to_integer(std::ldexp(value, -unit), rounding), unit);
    const bool goes_inwards =
        rounding == Rounding::kZero || rounding == (value > 0 ? Rounding::kDown : Rounding::kUp);
    if (std::abs(value) > largest())
      value = std::copysign(goes_inwards ? largest() : INFINITY, value);
  }
  if (kind == Kind::kF16) return std::bit_cast<std::uint16_t>(Half(value));
  if (kind == Kind::kBf16) return std::bit_cast<std::uint16_t>(BFloat16(value));
  return std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

}  // namespace gemmlab::cpu
