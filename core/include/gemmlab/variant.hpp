// Registers a variant: one static Variant object for each name and data type.
#pragma once

#include <hip/hip_runtime.h>

#include <gemmlab/limits.hpp>
#include <gemmlab/registration.hpp>
#include <gemmlab/runtime.hpp>

namespace gemmlab {

template <class Operands>
using Launch = BasicLaunch<Operands, hipStream_t>;
template <class Operands>
using Variant = BasicVariant<Operands, hipStream_t>;

namespace detail {

template <class Operands>
Launch<Operands> launch_of(const std::string& name, const char* problem, const Product& planned) {
  for (const VariantEntry& entry : this_module().variants) {
    if (entry.info.name != name || entry.dtype != planned.a.type.name() ||
        entry.dtype_of_c != planned.c.type.name() || entry.problem != problem)
      continue;
    std::string refusal = refusal_of_shape(entry.info, planned);
    const std::vector<std::string>& archs = entry.info.limits.archs;
    if (!archs.empty() && !is_among(device_arch(), archs))
      refusal = "it is not for " + device_arch();
    if (!refusal.empty()) throw Declined(refusal.insert(0, name + " does not take this case: "));
    std::map<std::string, int> values = latest_params().all();
    values.try_emplace("threads", 1);
    for (const Param& param : entry.info.params) values[param.name] = param.default_value;
    const ErasedLaunch made = entry.factory(planned, Params(values));
    return with_run<Launch<Operands>>(made, [run = made.run, limits = entry.info.limits](
                                                const Operands& operands, hipStream_t stream) {
      if constexpr (requires { operands.alpha; }) {
        Complex<double> alpha = parts_of(operands.alpha), beta = parts_of(operands.beta);
        if constexpr (requires { operands.alpha_imag; }) {
          alpha.imag = operands.alpha_imag;
          beta.imag = operands.beta_imag;
        }
        const char* cause = refusal_of_scalars(limits, alpha, beta);
        if (*cause != '\0') throw Declined(cause);
      }
      if constexpr (IsGemm<Operands>) {
        const Product product = operands.described();
        run(&product, stream);
      } else {
        run(&operands, stream);
      }
    });
  }
  throw Declined("it calls " + name + ", which is not built into the same module");
}

}  // namespace detail

// Makes another variant of the same module, with its default parameters and the case's settings.
// Throws Declined if the module has none of that name and type, or if the shape is outside that
// one's limits. The launch itself throws Declined for an alpha or beta outside them.
template <class Operands>
Launch<Operands> launch_of(
    const std::string& name,
    const std::conditional_t<detail::HasLayout<Operands>, LayoutShape, Shape>& shape) {
  return detail::launch_of<Operands>(
      name, Operands::kProblem,
      Product::of(LayoutShape{shape}, ElementType::named(Operands::kDtype).value_or(ElementType()),
                  ElementType::named(detail::kind_of_operands<Operands>().dtype_of_c)
                      .value_or(ElementType())));
}

template <std::same_as<Product> Whole>
Launch<Whole> launch_of(const std::string& name, const Whole& planned) {
  return detail::launch_of<Whole>(name, Gemm<double>::kProblem, planned);
}

}  // namespace gemmlab
