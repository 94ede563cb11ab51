// Reports the place at which a kernel ended its worker.
#pragma once

namespace gemmlab {

// In the worker. Before a fatal signal ends it, it sends the event {"crashed_at": [...]}, which has
// the stack's places within the module that is being watched, from the innermost.
void report_crashes_on(int channel);
// The text must last until the next call. Null watches none.
void watch_module(const char* path);

}  // namespace gemmlab
