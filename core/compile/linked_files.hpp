// The objects and libraries that a user's flags bring into a module. A compiler lists none of them.
#pragma once

#include "support/text.hpp"

namespace gemmlab {

// A text for each, which changes when that file does, or when another takes its place. The paths in
// `cflags` must be absolute.
Strings states_of_linked_files(const Strings& cflags);

}  // namespace gemmlab
