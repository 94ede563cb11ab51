// Facts about the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace gemmlab {

// The cores that this process may run on, which under Slurm is fewer than the node has.
std::size_t usable_cores();
std::uint64_t total_host_bytes();
// What can be allocated without swapping or passing the control group's limit.
std::uint64_t free_host_bytes();
std::size_t last_level_cache_bytes();
std::string processor_name();
// Such as x86_64.
std::string processor_arch();
std::string host_name();
// Empty when the variable is not set.
std::string environment(const char* name);

}  // namespace gemmlab
