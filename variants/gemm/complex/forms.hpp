// The forms that matmul_complex is compiled in. All sizes count complex entries.
#pragma once

#include <array>

namespace as_real {

struct Form {
  int rows, columns;
  int down, across;  // its warps
  int stages;
  int resident_blocks;  // on a multiprocessor of an H100
};

inline constexpr int kStageDepth = 16;
inline constexpr auto kForms =
    std::to_array<Form>({{16, 16, 1, 2, 4, 6}, {32, 32, 2, 2, 3, 3}, {32, 64, 1, 4, 4, 2}});

}  // namespace as_real
