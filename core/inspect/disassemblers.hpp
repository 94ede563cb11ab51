// The programs with which `inspect` reads machine code.
#pragma once

#include "backends/traits.hpp"
#include "support/process.hpp"

namespace gemmlab {

Strings disassemblers_for(GpuMaker maker);
// Throws InputError, which says how to get it, if it is missing.
std::string find_disassembler(const std::string& name, const fs::path& compiler);

}  // namespace gemmlab
