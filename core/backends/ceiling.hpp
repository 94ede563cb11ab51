// What each backend's measurement of its ceilings has in common.
#pragma once

#include <algorithm>

#include "backends/arch.hpp"
#include "backends/device.hpp"

namespace gemmlab {

inline double least_seconds(Device& device, const std::function<void()>& work) {
  double least = 1e9;
  for (int attempt = 0; attempt < 4; ++attempt) {
    device.start_clock();
    work();
    device.stop_clock();
    least = std::min(least, device.elapsed_ms() / 1e3);
  }
  device.throw_if_launch_failed();
  return least;
}

// In GB/s, counting bytes read and bytes written.
inline double copy_rate(Device& device, std::size_t bytes) {
  const DeviceMemory memory = device.allocate(2 * bytes);
  device.fill(Region::flat(memory.get(), 2 * bytes), 1);
  return 2e-9 * static_cast<double>(bytes) / least_seconds(device, [&] {
           device.copy(Region::flat(memory.get(), bytes), memory.get() + bytes);
         });
}

}  // namespace gemmlab
