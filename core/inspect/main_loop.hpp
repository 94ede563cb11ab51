#pragma once

#include "inspect/machine_code.hpp"

namespace gemmlab {

// The indices of the instructions in the loop that does the multiplying: of the innermost loops
// that multiply at all, the one that does most. Empty if there is none.
std::vector<std::size_t> find_main_loop(const std::vector<Instruction>& code);

}  // namespace gemmlab
