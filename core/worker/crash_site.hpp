// Finds the source line at which a kernel ended its worker.
#pragma once

#include <cstdint>
#include <vector>

#include "support/installation.hpp"
#include "support/text.hpp"

namespace gemmlab {

// In the worker. Before a fatal signal ends it, it sends the event {"crashed_at": [...]}, which has
// the stack's places within the module that is being watched, from the innermost.
void report_crashes_on(int channel);
// The text must last until the next call. Null watches none.
void watch_module(const char* path);

// In the runner: "kernel.cu:12". It is empty if the module has no line tables, or without
// addr2line.
std::string crash_line(const std::string& module, const std::vector<std::uint64_t>& offsets,
                       const Installation& installation);

}  // namespace gemmlab
