// What `runner inspect` says about one kernel.
#pragma once

#include "backends/arch.hpp"
#include "backends/device.hpp"
#include "inspect/machine_code.hpp"
#include "support/json.hpp"

namespace gemmlab {

// Without a `launch`, the block is taken from the kernel's launch bounds.
Json inspection_of(const Arch& arch, const MachineCode& code, const KernelUse* launch);
std::string render_inspection(const Json& inspection);
// The disassembly under its source lines, with the main loop marked.
std::string render_listing(const MachineCode& code);

}  // namespace gemmlab
