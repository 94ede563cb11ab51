// Which element types to try a function with, where its parameters leave that open. The compiler
// then says which of them work.
#pragma once

#include "catalogue/gpu_source.hpp"

namespace gemmlab {

using ElementTypes = std::vector<ElementType>;

// Those that the function is plainly written for, or none. `typed` is what the user wrote around
// it.
ElementTypes own_types(const Declaration* function, const std::string& typed,
                       const GpuSource& source);
// Those to build. It is never empty.
ElementTypes wanted_types(const ElementTypes& own, const GpuSource& source, const Wishes& wishes);
// Its pointers, but for alpha and beta.
std::vector<Parameter> matrices_of(const Declaration& function);

// As the file spells them.
struct TypeNames {
  std::string element = "double", c = element, sum = element;
};
// `wants_wide_c` counts where the function does not show the type of its C.
TypeNames type_names(ElementType type, const Declaration* function, const GpuSource& source,
                     bool wants_wide_c);

}  // namespace gemmlab
