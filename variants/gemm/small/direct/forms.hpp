// The forms that the direct kernel is compiled in on NVIDIA.
#pragma once

#include <array>
#include <gemmlab/module.hpp>

namespace direct {

struct Form {
  int rows, columns;
  int warps;  // that split k for one tile
  int depth;  // the values of k that a warp asks for at once

  // Four warps share a taller tile, and its operands pass through a ring in shared memory.
  [[nodiscard]] constexpr bool is_staged() const { return rows > 16; }
};

inline constexpr auto kForms = std::to_array<Form>({{16, 8, 4, 8},
                                                    {16, 8, 8, 16},
                                                    {16, 8, 8, 32},
                                                    {16, 16, 1, 16},
                                                    {16, 16, 4, 16},
                                                    {16, 16, 8, 32},
                                                    {16, 32, 8, 32},
                                                    {32, 32, 1, 64},
                                                    {32, 64, 1, 64}});

// These shapes have kernels of their own, which no kernel with tiles beats.
inline bool is_matrix_vector(const gemmlab::Shape& shape) { return shape.m == 1 || shape.n == 1; }
inline bool is_outer_product(const gemmlab::Shape& shape) {
  return shape.k == 1 && 1.0 * shape.m * shape.n < 2e9;  // its entries are counted in an int
}

}  // namespace direct
