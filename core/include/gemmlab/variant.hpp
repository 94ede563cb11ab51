// Registers a variant: one static Variant object for each name and data type.
#pragma once

#include <hip/hip_runtime.h>

#include <gemmlab/registration.hpp>
#include <gemmlab/runtime.hpp>

namespace gemmlab {

template <class Operands>
using Launch = BasicLaunch<Operands, hipStream_t>;
template <class Operands>
using Variant = BasicVariant<Operands, hipStream_t>;

// Makes another variant of the same module, with its default parameters. Throws Declined if the
// module has none of that name and type, or if that one does not take the layout.
template <class Operands>
Launch<Operands> launch_of(const std::string& name,
                           const typename detail::Passing<Operands>::FactoryShape& shape) {
  for (const VariantEntry& entry : this_module().variants) {
    if (entry.info.name != name || entry.dtype != Operands::kDtype ||
        entry.problem != Operands::kProblem)
      continue;
    std::map<std::string, int> defaults{{"threads", 1}};
    for (const Param& param : entry.info.params) defaults[param.name] = param.default_value;
    ErasedLaunch made = entry.factory(LayoutShape{shape}, Params(defaults));
    return {[run = std::move(made.run)](const Operands& operands, hipStream_t stream) {
              if constexpr (detail::kHasLayout<Operands>) {
                const auto passed = operands.without_layout();
                run(&passed, stream);
              } else {
                run(&operands, stream);
              }
            },
            std::move(made.report), made.synchronises, std::move(made.cycles)};
  }
  throw Declined(name + " is not part of this build");
}

}  // namespace gemmlab
