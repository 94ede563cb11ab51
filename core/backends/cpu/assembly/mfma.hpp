// AMD's matrix instructions, for both the built-ins and assembly.
#pragma once

#include <gemmlab/compat/cpu/amd_builtins.hpp>

namespace gemmlab::cpu {

// `name` is like f32_32x32x8f16 or f32_32x32x4_2b_bf16. It returns false if there is no such
// instruction for operands of these sizes.
bool try_mfma(const char* name, const MfmaOperands& operands, std::uintptr_t site);

}  // namespace gemmlab::cpu
