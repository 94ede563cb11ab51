// The host holds short entries as floats or ints. These take them to and from the device's form.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include <gemmlab/elements.hpp>

namespace gemmlab {

// Every byte of C holds this before a launch at beta = 0. It is huge in every type,
// and finite, because many kernels multiply it by that zero.
inline constexpr std::uint8_t kPoisonByte = 0x7B;

inline double poison_of(ElementType stored) {
  return stored.visit([]<class Stored>(Stored /*element*/) -> double {
    std::array<std::uint8_t, sizeof(Stored)> bytes{};
    bytes.fill(kPoisonByte);
    return static_cast<SumOf<Stored>>(std::bit_cast<Stored>(bytes));
  });
}

// Also rounds `values` in place to the type `stored`, so that the host and the device agree.
// Subnormals become 0, because some GPUs read them as 0.
template <class T>
void encode(std::span<T> values, ElementType stored, std::byte* bytes) {
  stored.visit([&]<class Stored>(Stored /*element*/) {
    if constexpr (std::is_same_v<Stored, signed char> && std::is_floating_point_v<T>) {
      for (std::size_t i = 0; i < values.size(); ++i)
        bytes[i] = static_cast<std::byte>(std::lrint(std::clamp<T>(values[i], -127, 127)));
    } else if constexpr (std::is_same_v<SumOf<Stored>, T>) {
      const double least = stored.least_normal();
      for (std::size_t i = 0; i < values.size(); ++i) {
        // A draw changes the last digit, which must not make a NaN of the largest FP8 value.
        if constexpr (kIs8Bit<Stored> && !std::is_integral_v<T>)
          values[i] = std::clamp<T>(values[i], -224, 224);
        const auto entry = static_cast<Stored>(std::fabs(values[i]) < least ? 0 : values[i]);
        values[i] = static_cast<T>(entry);
        std::memcpy(bytes + i * sizeof entry, &entry, sizeof entry);
      }
    }
  });
}

template <class T>
void decode(const std::byte* bytes, ElementType stored, std::span<T> values) {
  stored.visit([&]<class Stored>(Stored entry) {
    if constexpr (std::is_same_v<SumOf<Stored>, T> && !kIs8Bit<Stored>) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        std::memcpy(&entry, bytes + i * sizeof entry, sizeof entry);
        values[i] = entry;
      }
    }
  });
}

}  // namespace gemmlab
