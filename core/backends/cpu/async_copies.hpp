// A thread's own copies to shared memory: NVIDIA's cp.async, and AMD's loads straight to LDS. They
// land only when they are waited for, so a missing wait shows.
#pragma once

#include "backends/cpu/gpu_thread.hpp"

namespace gemmlab::cpu {

// Copies `source_bytes`, and fills the rest of `bytes` with zeros.
void start_copy_at(Address site, void* to, const void* from, int bytes, int source_bytes);

// Lands those of the groups before this one. Other threads see them after `done`, if it is given,
// and otherwise as writes of this thread.
void land_copies(GpuThread& thread, int end_group, std::optional<Completion> done = {});

}  // namespace gemmlab::cpu
