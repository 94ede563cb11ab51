// What one request of one wave costs, by the rules of the GPU's memory.
#pragma once

#include "backends/arch.hpp"
#include "backends/cpu/watch/sites.hpp"

namespace gemmlab::cpu {

struct Request {
  std::array<Address, 64> addresses;  // of each lane
  std::uint64_t lanes = 0;            // that take part
  unsigned bytes = 0;                 // for each lane: 1, 2, 4, 8 or 16
  bool writes = false;
};

// The cost is the number of sectors, or aligned 32-byte pieces, that it touches.
Requests global_cost(const Request& request);
// The cost is the number of cycles that the banks need.
Requests shared_cost(const Request& request, const Arch& arch);

}  // namespace gemmlab::cpu
