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

// Makes another variant of the same module, with its default parameters and the case's settings.
// Throws Declined if the module has none of that name and type, or if the shape is outside that
// one's limits. The launch itself throws Declined for an alpha or beta outside them.
template <class Operands>
Launch<Operands> launch_of(const std::string& name,
                           const typename detail::Passing<Operands>::FactoryShape& shape) {
  for (const VariantEntry& entry : this_module().variants) {
    if (entry.info.name != name || entry.dtype != Operands::kDtype ||
        entry.dtype_of_c != detail::dtype_of_c<Operands>() || entry.problem != Operands::kProblem)
      continue;
    std::string refusal = refusal_of_shape(entry.info, LayoutShape{shape});
    const std::vector<std::string>& archs = entry.info.limits.archs;
    if (!archs.empty() && !is_among(device_arch(), archs))
      refusal = "it is not for " + device_arch();
    if (!refusal.empty()) throw Declined(refusal.insert(0, name + " does not take this case: "));
    std::map<std::string, int> values = detail::latest_params().all();
    values.try_emplace("threads", 1);
    for (const Param& param : entry.info.params) values[param.name] = param.default_value;
    ErasedLaunch made = entry.factory(LayoutShape{shape}, Params(values));
    return {[run = std::move(made.run), limits = entry.info.limits](const Operands& operands,
                                                                    hipStream_t stream) {
              if constexpr (requires { operands.alpha; }) {
                const char* cause = refusal_of_scalars(limits, operands.alpha, operands.beta);
                if (*cause != '\0') throw Declined(cause);
              }
              if constexpr (detail::kHasLayout<Operands>) {
                const auto passed = operands.without_layout();
                run(&passed, stream);
              } else {
                run(&operands, stream);
              }
            },
            std::move(made.report),
            made.synchronises,
            std::move(made.cycles),
            made.on_default_stream,
            made.may_synchronise};
  }
  throw Declined("it calls " + name + ", which is not built into the same module");
}

}  // namespace gemmlab
