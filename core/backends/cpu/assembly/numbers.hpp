// The types of values that instructions name, and their bits.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <gemmlab/float8.hpp>
#include <optional>
#include <string_view>

namespace gemmlab::cpu {

using Bits = std::uint64_t;

enum class Rounding : std::uint8_t { kNearest, kAway, kZero, kDown, kUp };

struct Format {
  // The 8-bit floats that end in "uz" are AMD's.
  enum class Kind : std::uint8_t {
    kUnsigned,
    kSigned,
    kF16,
    kBf16,
    kTf32,
    kF32,
    kF64,
    kE4m3,
    kE5m2,
    kE4m3uz,
    kE5m2uz
  };
  Kind kind = Kind::kUnsigned;
  int bits = 32;
  int lanes = 1;  // in one register, as in f16x2

  // By its name in PTX, or in AMD's matrix instructions.
  static std::optional<Format> named(std::string_view name);

  [[nodiscard]] bool is_real() const { return kind >= Kind::kF16; }
  [[nodiscard]] int bytes() const { return bits / 8; }
  [[nodiscard]] Bits cut(Bits value) const { return value & ~Bits{0} >> (64 - bits); }
  // An integer, with its sign if it has one.
  [[nodiscard]] std::int64_t widened(Bits value) const {
    return kind == Kind::kSigned ? static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits)
                                 : cut(value);
  }

  [[nodiscard]] double decoded(Bits value) const {
    switch (kind) {
      case Kind::kUnsigned:
        return static_cast<double>(cut(value));
      case Kind::kSigned:
        return static_cast<double>(widened(value));
      case Kind::kF16:
        return std::bit_cast<Half>(static_cast<std::uint16_t>(value));
      case Kind::kBf16:
        return std::bit_cast<BFloat16>(static_cast<std::uint16_t>(value));
      case Kind::kTf32:
        return std::bit_cast<float>(static_cast<std::uint32_t>(value) & 0xFFFFE000);
      case Kind::kF32:
        return std::bit_cast<float>(static_cast<std::uint32_t>(value));
      case Kind::kF64:
        return std::bit_cast<double>(value);
      default:
        return decoded_byte(value);
    }
  }
  [[nodiscard]] double entry(const void* array, int index) const {
    return decoded(bits_at(static_cast<const char*>(array) + index * bytes(), bytes()));
  }

  void set_entry(void* array, int index, Bits value) const {
    char* place = static_cast<char*>(array) + index * bytes();
    bits == 32 ? std::memcpy(place, &value, 4) : std::memcpy(place, &value, bytes());
  }
  // Reads `count` entries. Their values are put `stride` apart.
  void decode(const void* array, int count, double* values, int stride) const {
    const auto all_as = [&]<class Stored>(Stored entry) {
      for (std::ptrdiff_t i = 0; i < count; ++i) {
        std::memcpy(&entry, static_cast<const char*>(array) + i * sizeof entry, sizeof entry);
        values[i * stride] = entry;
      }
    };
    if (kind == Kind::kF16) return all_as(Half());
    if (kind == Kind::kBf16) return all_as(BFloat16());
    if (kind == Kind::kF64) return all_as(0.0);
    if (bits == 8)
      return decode_bytes(static_cast<const std::uint8_t*>(array), count, values, stride);
    for (std::ptrdiff_t i = 0; i < count; ++i)
      values[i * stride] = entry(array, static_cast<int>(i));
  }

  // An integer that does not fit is clamped.
  [[nodiscard]] Bits encoded(double value, Rounding rounding = Rounding::kNearest) const;
  [[nodiscard]] double largest() const;
  // The sum of a matrix instruction, in which integers wrap unless they saturate.
  [[nodiscard]] Bits encoded_sum(double value, bool saturates = false) const {
    if (kind == Kind::kF32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    return is_real() || saturates ? encoded(value) : cut(static_cast<std::int64_t>(value));
  }

  static Bits bits_at(const void* place, int bytes) {
    const auto as = [&]<class Word>(Word word) -> Bits {
      std::memcpy(&word, place, sizeof word);
      return word;
    };
    return bytes == 4   ? as(std::uint32_t{})
           : bytes == 2 ? as(std::uint16_t{})
           : bytes == 1 ? as(std::uint8_t{})
                        : as(Bits{});
  }

 private:
  [[nodiscard]] double decoded_byte(Bits value) const;
  void decode_bytes(const std::uint8_t* array, int count, double* values, int stride) const;
};

double rounded_to_integer(double value, Rounding rounding);

}  // namespace gemmlab::cpu
