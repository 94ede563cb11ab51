// What a backend says about a device, and about the code that it runs there.
#pragma once

#include <cstdint>
#include <gemmlab/module.hpp>
#include <string>

namespace gemmlab {

struct DeviceInfo {
  std::string backend, name, arch;
  int index = 0;
  int multiprocessors = 0;
  std::uint64_t memory_bytes = 0;
  bool emulated = false;
  bool shares_host_memory = false;
  bool is_gpu = true, has_fp64 = true;
  bool has_power_sensor = false;  // known only once the device is open
};

// The software behind a backend.
struct Versions {
  Fields platform;  // such as `runtime` and `driver`
  std::string toolchain;
  Fields libraries;
};

// One kernel of a launch. A backend fills in what it knows.
struct KernelUse {
  std::string symbol;
  int block_threads = 0, dynamic_shared_bytes = 0;
  int registers = 0, shared_bytes = 0, spill_bytes = 0;
  double occupancy = 0;  // resident threads over the most that a multiprocessor holds
};

}  // namespace gemmlab
