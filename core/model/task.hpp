// Everything about a case but the kernel. Cases with equal tasks are timed together.
#pragma once

#include <array>
#include <gemmlab/module.hpp>

#include "model/element_type.hpp"
#include "model/settings.hpp"

namespace gemmlab {

using Sizes = std::array<int, 3>;  // m, n and k

// The problem that needs no naming.
inline constexpr const char* kUsualProblem = Gemm<double>::kProblem;

struct Task {
  std::string problem = kUsualProblem;
  ElementType dtype = {};
  int m = 1, n = 1, k = 1;
  Settings settings = {};
  std::uint64_t seed = 1;

  [[nodiscard]] Sizes sizes() const { return {m, n, k}; }

  [[nodiscard]] Shape shape() const {
    const std::int64_t pad = settings.pad;
    return {m, n, k, k + pad, n + pad, n + pad};
  }

  auto operator<=>(const Task&) const = default;
};

// "1024x1024x1024"
inline std::string shape_text(const Sizes& sizes) {
  return std::to_string(sizes[0]) + "x" + std::to_string(sizes[1]) + "x" + std::to_string(sizes[2]);
}

}  // namespace gemmlab
