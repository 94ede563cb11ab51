// Everything about a case but the kernel. Cases with equal tasks are timed together.
#pragma once

#include <array>
#include <gemmlab/module.hpp>
#include <gemmlab/operands.hpp>

#include <gemmlab/elements.hpp>
#include "model/settings.hpp"

namespace gemmlab {

using Sizes = std::array<int, 3>;  // m, n and k

// The problem that is run when none is named.
inline constexpr const char* kUsualProblem = Gemm<double>::kProblem;

struct Task {
  std::string problem = kUsualProblem;
  ElementType dtype = {};
  int m = 1, n = 1, k = 1;
  Settings settings = {};
  std::uint64_t seed = 1;

  [[nodiscard]] Sizes sizes() const { return {m, n, k}; }

  [[nodiscard]] ElementType dtype_of_c() const {
    return ElementType::named(settings.c_dtype).value_or(dtype);
  }

  [[nodiscard]] LayoutShape shape() const {
    const std::int64_t pad = settings.pad;
    const GemmLayout layout = settings.layout;
    return {{m, n, k, (layout.a_by_columns ? m : k) + pad + settings.pad_a,
             (layout.b_by_columns ? k : n) + pad + settings.pad_b,
             (layout.c_by_columns ? m : n) + pad + settings.pad_c},
            layout};
  }

  [[nodiscard]] Product product() const { return Product::of(shape(), dtype, dtype_of_c()); }

  // Whether a kernel for the `declared` layouts is given Cᵀ = Bᵀ Aᵀ, and so sees m and n swapped.
  [[nodiscard]] bool is_transposed_for(const std::vector<GemmLayout>& declared) const {
    return !settings.layout.is_among(declared);
  }
  [[nodiscard]] Sizes sizes_seen_by(const std::vector<GemmLayout>& declared) const {
    return is_transposed_for(declared) ? Sizes{n, m, k} : sizes();
  }

  auto operator<=>(const Task&) const = default;
};

// "1024x1024x1024"
inline std::string shape_text(const Sizes& sizes) {
  return std::to_string(sizes[0]) + "x" + std::to_string(sizes[1]) + "x" + std::to_string(sizes[2]);
}

}  // namespace gemmlab
