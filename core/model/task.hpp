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

// Any text that is not a name is an expression.
inline Activation activation_named(const std::string& text) {
  return static_cast<Activation>(std::ranges::find(kActivationNames, text) -
                                 kActivationNames.begin());
}

struct Task {
  std::string problem = kUsualProblem;
  ElementType dtype = {};
  int m = 1, n = 1, k = 1;
  Settings settings = {};
  std::uint64_t seed = 1;
  // A worker loads this, where the activation is an expression.
  const CompiledExpression* expression = nullptr;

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

  [[nodiscard]] ElementType dtype_of_bias() const {
    return ElementType::named(settings.bias_dtype).value_or(dtype);
  }

  [[nodiscard]] Activation activation() const { return activation_named(settings.activation); }

  [[nodiscard]] Product product() const {
    Product made = Product::of(shape(), dtype, dtype_of_c());
    made.batch_count = settings.batch_count;
    const auto set_stride = [&](StridedMatrix& matrix, int rows, int columns, bool is_shared) {
      if (made.batch_count > 1 && !is_shared)
        matrix.batch_stride = matrix.span(rows, columns) + settings.batch_gap;
    };
    set_stride(made.a, m, k, settings.broadcast == "a");
    set_stride(made.b, k, n, settings.broadcast == "b");
    set_stride(made.c, m, n, false);
    if (settings.has_bias())
      made.bias = {nullptr, dtype_of_bias(), settings.bias == "m" ? 1 : 0,
                   settings.bias == "n" ? 1 : 0};
    made.activation = activation();
    made.expression = expression;
    return made;
  }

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
