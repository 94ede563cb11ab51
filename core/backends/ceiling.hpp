// What each backend's measurement of its ceilings has in common.
#pragma once

#include <algorithm>

#include "backends/arch.hpp"
#include "backends/device.hpp"

namespace gemmlab {

inline double least_seconds(Device& device, const std::function<void()>& work) {
  double least = 1e9;
  for (int attempt = 0; attempt < 4; ++attempt) {
    device.hold(100e-6);  // keeps the host's cost out of the time
    device.start_clock();
    work();
    device.stop_clock();
    least = std::min(least, device.elapsed_ms() / 1e3);
  }
  device.throw_if_launch_failed();
  return std::max(least, 1e-9);
}

// In GB/s, counting bytes read and bytes written, for `copies` back to back.
inline double copy_rate(Device& device, std::size_t bytes, int copies = 1) {
  const DeviceMemory from = device.allocate(bytes);
  const DeviceMemory to = device.allocate(bytes);
  for (std::byte* start : {from.get(), to.get()}) device.fill(Region::flat(start, bytes), 1);
  return 2e-9 * static_cast<double>(bytes) * copies / least_seconds(device, [&] {
           for (int i = 0; i < copies; ++i) device.copy(Region::flat(to.get(), bytes), from.get());
         });
}

}  // namespace gemmlab
