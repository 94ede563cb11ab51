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
// Whether the file shows it only with half or bfloat16 elements.
bool is_for_16_bits(const Declaration& function, const GpuSource& source);
// Those to build. It is never empty.
ElementTypes wanted_types(const ElementTypes& own, const GpuSource& source, const Wishes& wishes);
// "double"
std::string cpp_name(ElementType type);

}  // namespace gemmlab
