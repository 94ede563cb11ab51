// Changes to a user's source. All of them keep every line on its line number.
#pragma once

#include <string>

#include "backends/traits.hpp"
#include "compile/source_scan.hpp"

namespace gemmlab {

// Replaces `<<< >>>` and `extern __shared__`, which a host compiler does not accept.
std::string rewrite_for_cpu(std::string source);

// Blanks the functions that `kernel` does not reach, and the includes of vendors' headers that it
// does not need, so that one kernel can be built when another cannot. Offsets are kept too.
std::string isolate(const std::string& source, const std::vector<Function>& functions,
                    const Function& kernel);

// What in `source` belongs to another platform, such as "inline assembly". Empty if nothing does.
std::string foreign_construct(const std::string& source, GpuMaker maker);

// A C++ string literal with this text.
std::string string_literal(const std::string& text);

}  // namespace gemmlab
