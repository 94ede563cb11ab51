// Everything about a case but the kernel. Cases with equal tasks are timed together.
#pragma once

#include <array>
#include <gemmlab/module.hpp>
#include <gemmlab/operands.hpp>
#include <gemmlab/rounding.hpp>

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

// The user's A and B. `folder` has each as a file of row-major doubles, with any imaginary parts
// after the real ones.
struct OwnMatrices {
  std::string folder, hash;  // The hash is the task's `inputs`.
  Sizes sizes = {};
  int batch_count = 1;
  std::string broadcast;
  ElementType dtype = {};
  bool is_whole = false;
  double largest_entry = 0, largest_sum = 0;  // in size. The second is an upper bound.
};

struct Task {
  std::string problem = kUsualProblem;
  ElementType dtype = {};
  int m = 1, n = 1, k = 1;
  Settings settings = {};
  std::uint64_t seed = 1;
  // A worker loads this, where the activation is an expression.
  const CompiledExpression* expression = nullptr;
  const OwnMatrices* own_matrices = nullptr;  // likewise

  [[nodiscard]] Sizes sizes() const { return {m, n, k}; }

  [[nodiscard]] ElementType dtype_of_c() const {
    return ElementType::named(settings.c_dtype).value_or(dtype);
  }

  [[nodiscard]] bool can_have_c_of(ElementType type) const {
    return dtype.goes_with_c_of(type) && !(type.is_integer() && settings.has_scales());
  }

  // The type of alpha and beta. The host computes in it, or in that of its parts.
  [[nodiscard]] ElementType sum_type() const { return dtype_of_c().sum(); }

  [[nodiscard]] LayoutShape shape() const {
    const std::int64_t pad = settings.pad;
    const GemmLayout layout = settings.layout;
    return {{m, n, k, (layout.a_by_columns ? m : k) + pad + settings.pad_a,
             (layout.b_by_columns ? k : n) + pad + settings.pad_b,
             (layout.c_by_columns ? m : n) + pad + settings.pad_c},
            layout};
  }

  [[nodiscard]] ElementType dtype_of_bias() const {
    return ElementType::named(settings.bias_dtype)
        .value_or(dtype.is_8_bit() ? dtype_of_c() : dtype);
  }

  // Those of A are a matrix with a row for each of its rows, and those of B have a column for each
  // block of its columns. Two libraries pad their columns to 16 bytes.
  [[nodiscard]] Scales scales_of(bool is_a) const {
    if (settings.scales != "block")
      return {nullptr, settings.has_scales() ? 1 : 0, settings.scales == "row" ? 1 : 0};
    Scales made{nullptr, is_a ? 1 : Scales::kBlock, 1, 1};
    const std::string& order = settings.scale_layout;
    const bool by_columns =
        order == "same" ? (is_a ? settings.layout.a_by_columns : settings.layout.b_by_columns)
                        : order.size() > 2 || order[is_a ? 0 : 1] == 'c';
    const int multiple = order == (is_a ? "deepgemm" : "cublas") ? 4 : 1;
    if (is_a == by_columns) {
      made.block_stride = round_up<std::int64_t>(made.across(is_a ? m : n), multiple);
    } else {
      made.line_stride = round_up(made.along(k), multiple);
    }
    return made;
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
    made.scale_a = scales_of(true);
    made.scale_b = scales_of(false);
    made.a.is_conjugated = settings.conjugate.starts_with('a');
    made.b.is_conjugated = settings.conjugate.ends_with('b');
    return made;
  }

  // Whether the terms of one sum are neighbours in the memory of A, or else of B.
  [[nodiscard]] bool has_k_inner(bool is_a) const {
    return is_a ? !settings.layout.a_by_columns : settings.layout.b_by_columns;
  }

  // A kernel for other layouts is given Cᵀ = Bᵀ Aᵀ, and so sees m and n swapped.
  [[nodiscard]] Sizes sizes_seen_by(const std::vector<GemmLayout>& declared) const {
    return settings.layout.is_among(declared) ? sizes() : Sizes{n, m, k};
  }

  auto operator<=>(const Task&) const = default;
};

// "1024x1024x1024"
inline std::string shape_text(const Sizes& sizes) {
  return std::to_string(sizes[0]) + "x" + std::to_string(sizes[1]) + "x" + std::to_string(sizes[2]);
}

}  // namespace gemmlab
