// Tells AMD's assembly from PTX, for the rewriter and for the interpreter.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace gemmlab {

// `text` starts with an opcode, or with a comment.
inline bool is_amd_assembly(std::string_view text) {
  return std::ranges::any_of(std::array{"s_", "v_", "ds_", "global_", "buffer_", "flat_", ";"},
                             [&](const char* start) { return text.starts_with(start); });
}

}  // namespace gemmlab
