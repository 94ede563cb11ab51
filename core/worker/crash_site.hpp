// Reports the place at which a kernel ended its worker.
#pragma once

namespace gemmlab {

// Makes the worker send the event {"crashed_at": [...]} before a fatal signal ends it. The event
// lists the offsets of the stack frames that lie in the watched module, innermost first.
void report_crashes_on(int channel);
// Chooses that module, or none for null. `path` must stay valid until the next call.
void watch_module(const char* path);

}  // namespace gemmlab
