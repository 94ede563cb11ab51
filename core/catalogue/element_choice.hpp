// Chooses the element types to try a function with, where its parameters leave that open. The
// compiler then says which of them work.
#pragma once

#include "catalogue/element_hints.hpp"

namespace gemmlab {

// The types that the function is plainly written for, if any. `typed` is the call or the template
// arguments that the user gave, and `function` may be null.
ElementTypes own_types(const Declaration* function, const std::string& typed,
                       const GpuSource& source);
// The types to build. There is always at least one.
ElementTypes wanted_types(const ElementTypes& own, const GpuSource& source, const Wishes& wishes);
// The types to try when no other compiles. The 16-bit ones are not among them, because code for
// those always names its type.
ElementTypes fallback_types();

}  // namespace gemmlab
