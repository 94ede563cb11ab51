// What a CUtensorMap holds here.
#pragma once

#include <array>

#include "backends/cpu/assembly/numbers.hpp"

namespace gemmlab::cpu {

// The dimensions go innermost first.
struct TensorMap {
  static constexpr int kMostDimensions = 5;
  static constexpr std::uint32_t kMark = 0x544D4150;

  std::uintptr_t start;
  std::array<std::uint64_t, kMostDimensions> strides;  // in bytes
  std::array<std::uint32_t, kMostDimensions> last_indices;
  std::array<std::uint16_t, kMostDimensions> box;
  std::array<std::uint8_t, kMostDimensions> steps;
  std::uint8_t dimensions, swizzle_span;  // The span is 16 bytes if there is no swizzle.
  bool fills_with_nan;
  Format format;
  std::uint32_t mark;
};

}  // namespace gemmlab::cpu
