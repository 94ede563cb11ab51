// Why a variant does not take a case. Each refusal is empty if it does.
#pragma once

#include <gemmlab/module.hpp>
#include <tuple>

namespace gemmlab {

inline const char* refusal_of_extras(const Extras& extras, const Product& product) {
  if (product.batch_count > 1 && !extras.batches) return "it takes no batch";
  if (product.c.batch_stride > product.c.span(product.m, product.n) && !extras.batch_strides)
    return "it takes no strides between matrices, so it needs batch_gap = 0";
  if (product.has_bias() && !extras.bias) return "it takes no bias";
  if (product.activation != Activation::kNone && !extras.activation)
    return "it applies no activation";
  if (product.scale_a.exist() && !extras.scales) return "it takes no scales";
  if (!product.scale_a.exist() && extras.needs_scales)
    return "it takes scales; say which with --scales tensor, row or block";
  if ((product.a.is_conjugated || product.b.is_conjugated) && !extras.conjugates)
    return "it conjugates no operand";
  return "";
}

// As a template, it costs no compile time in a file that never calls it.
template <class = void>
std::string refusal_of_shape(const VariantInfo& variant, const Product& product) {
  using std::to_string;
  const LayoutShape shape = product.shape();
  const GemmLayout layout = shape.layout;
  if (!layout.is_served_by(variant.layouts)) return layout.refusal_by(variant.layouts);
  if (const char* refusal = refusal_of_extras(variant.extras, product); *refusal != '\0')
    return refusal;
  Limits limits = variant.limits;
  const bool transposes = !layout.is_among(variant.layouts);
  if (transposes) std::swap(limits.m_multiple, limits.n_multiple);
  using Rule = std::tuple<const char*, std::int64_t, int>;
  for (const auto& [name, value, multiple] :
       {Rule{"m", shape.m, limits.m_multiple}, Rule{"n", shape.n, limits.n_multiple},
        Rule{"k", shape.k, limits.k_multiple},
        Rule{"the pitch of A", shape.lda, limits.pitch_multiple},
        Rule{shape.ldb == shape.ldc ? "the pitch of B and C" : "the pitch of B", shape.ldb,
             limits.pitch_multiple},
        Rule{"the pitch of C", shape.ldc, limits.pitch_multiple},
        Rule{"the stride between matrices", product.c.batch_stride, limits.pitch_multiple}}) {
    if (multiple > 1 && value % multiple != 0)
      return "it needs " + std::string(name) + " to be a multiple of " + to_string(multiple) +
             ", and " + to_string(value) + " is not";
  }
  if (limits.square && (shape.m != shape.n || shape.n != shape.k))
    return "it takes one size, so it needs m = n = k";
  const bool is_dense = shape.lda == (layout.a_by_columns ? shape.m : shape.k) &&
                        shape.ldb == (layout.b_by_columns ? shape.k : shape.n) &&
                        shape.ldc == (layout.c_by_columns ? shape.m : shape.n);
  if (limits.dense && !is_dense) return "it takes no pitches, so it needs pad = 0";
  const std::array<int, 3>& built = variant.built_for;
  const Product seen = transposes ? product.transposed() : product;
  if (built == std::array<int, 3>{} || built == std::array{seen.m, seen.n, seen.k}) return {};
  return "it was compiled for " + to_string(built[0]) + "x" + to_string(built[1]) + "x" +
         to_string(built[2]) + " only";
}

inline const char* refusal_of_scalars(const Limits& limits, Complex<double> alpha,
                                      Complex<double> beta) {
  if (limits.real_scalars && (alpha.imag != 0 || beta.imag != 0))
    return "its alpha and beta are real";
  if (limits.product_only && (alpha != 1 || beta != 0))
    return "it takes no alpha or beta, so it needs alpha = 1 and beta = 0";
  if (limits.no_alpha && alpha != 1) return "it takes no alpha, so it needs alpha = 1";
  if (limits.no_beta && beta != 0) return "it takes no beta, so it needs beta = 0";
  if (limits.adds_only && (alpha != 1 || beta != 1))
    return "it computes C += A B, so it needs alpha = 1 and beta = 1";
  return "";
}

// For a routine with BLAS's arguments, which has a letter only for the conjugate of a transpose.
inline void require_blas_conjugates(const Product& product) {
  for (const StridedMatrix* operand : {&product.a, &product.b}) {
    if (operand->is_conjugated && operand->by_columns() == product.c.by_columns())
      throw Declined("BLAS conjugates only an operand that lies in the other order than C");
  }
}

}  // namespace gemmlab
