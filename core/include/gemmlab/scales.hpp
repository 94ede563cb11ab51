// The floats that multiply the entries of an 8-bit operand.
#pragma once

#include <compare>
#include <cstdint>

namespace gemmlab {

// A *line* is a row of A or a column of B, and a *step* is a place along k.
struct Scales {
  static constexpr int kBlock = 128;  // the steps, or the lines, that share a block's scale

  const float* start = nullptr;
  int lines = 0;  // that share a scale: 1 or kBlock. It is 0 if the operand has no scales
  // In floats. A stride is 0 where the scale does not change, so both are with one for the operand.
  std::int64_t line_stride = 0, block_stride = 0;
  float only = 1;  // the value of such a single scale, for the host

  [[nodiscard]] constexpr bool exist() const { return lines != 0; }
  [[nodiscard]] constexpr bool change_along_k() const { return block_stride != 0; }
  [[nodiscard]] constexpr bool is_single() const {
    return exist() && line_stride == 0 && block_stride == 0;
  }

  // How many there are across `count` lines, and along `depth` steps.
  [[nodiscard]] constexpr int across(int count) const {
    return line_stride == 0 ? 1 : (count - 1) / lines + 1;
  }
  [[nodiscard]] constexpr int along(int depth) const {
    return change_along_k() ? (depth - 1) / kBlock + 1 : 1;
  }

  [[nodiscard]] constexpr const float* place_of(unsigned line, unsigned step) const {
    return start + (lines == kBlock ? line / kBlock : line) * line_stride +
           step / kBlock * block_stride;
  }
  [[nodiscard]] constexpr float at(unsigned line, unsigned step) const {
    return exist() ? *place_of(line, step) : 1;
  }

  [[nodiscard]] constexpr Scales without_data() const {
    return {nullptr, lines, line_stride, block_stride};
  }

  auto operator<=>(const Scales&) const = default;
};

}  // namespace gemmlab
