// All that the core knows about a backend.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <gemmlab/module.hpp>
#include <memory>
#include <string>
#include <vector>

#include "backends/passes.hpp"
#include "model/accesses.hpp"
#include "model/device_info.hpp"
#include "model/sensors.hpp"

namespace gemmlab {

// Equally spaced rows of device memory. All three sizes but `rows` are in bytes.
struct Region {
  std::byte* start = nullptr;
  std::size_t pitch = 0, width = 0, rows = 1;

  static Region flat(std::byte* start, std::size_t bytes) { return {start, bytes, bytes, 1}; }
};

// A region, and the byte that it was filled with.
struct Filling {
  Region region;
  std::uint8_t byte;

  // `start` is where the host can read the region.
  [[nodiscard]] bool is_kept_at(const std::byte* start) const {
    for (std::size_t row = 0; row < region.rows; ++row, start += region.pitch) {
      if (start[0] != std::byte{byte} || std::memcmp(start, start + 1, region.width - 1) != 0)
        return false;
    }
    return true;
  }
};

struct MatrixCheck {
  std::string instruction;   // the one that was run and found right
  std::string absence = {};  // or why there is none
};

struct WatchedOperand {
  std::string name;
  Region entries;
  std::size_t element_bytes;
  bool is_transposed, is_input;
  std::size_t count = 1, gap = 0;  // of a batch, of which `entries` is the first matrix
};

struct WatchRequest {
  std::string module;  // which was built to be watched
  std::vector<WatchedOperand> operands;
  bool counts = false, is_host_code = false;
};

using DeviceMemory = std::shared_ptr<std::byte>;

// Calls are ordered on one stream. They throw std::runtime_error when the runtime reports an error.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  [[nodiscard]] virtual std::uint64_t free_bytes() const = 0;

  // Gets ready for a kernel that needs one of `archs` (any, if empty), and returns the
  // architecture that will run it. Throws Declined when there is none.
  virtual std::string admit(const std::vector<std::string>& archs) = 0;

  virtual DeviceMemory allocate(std::size_t bytes) = 0;
  // Host memory that the device copies from at full speed.
  virtual std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) {
    return {new std::byte[bytes], std::default_delete<std::byte[]>()};
  }
  virtual void fill(const Region& region, std::uint8_t byte) = 0;
  virtual void copy(const Region& to, const std::byte* dense_rows) = 0;
  // These two return when the host's side of the copy is done.
  virtual void upload(std::byte* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const std::byte* from, std::size_t bytes) = 0;
  // Whether each region still contains only the byte that it was filled with. No region may be
  // empty.
  virtual bool keeps(const std::vector<Filling>& fillings) {
    std::vector<std::byte> image;
    for (const Filling& filling : fillings) {
      image.resize((filling.region.rows - 1) * filling.region.pitch + filling.region.width);
      download(image.data(), filling.region.start, image.size());
      if (!filling.is_kept_at(image.data())) return false;
    }
    return true;
  }

  // Null if the host must make those passes.
  virtual Passes* passes() { return nullptr; }

  virtual void* stream() = 0;
  // Chooses whether calls go to the runtime's default stream or to the device's own. The device
  // must be idle.
  virtual void use_default_stream(bool /*uses*/) {}
  // Runs `launch` on an idle device, and returns whether it waited for the stream.
  virtual bool waits_in(const std::function<void()>& /*launch*/) { return false; }
  // A hold keeps the stream busy for a set time, so that the host can queue work behind it.
  virtual void hold(double seconds) = 0;
  virtual void evict_caches() = 0;
  // Lets eviction reach the lines that a launch has asked the cache to keep. The device must be
  // idle.
  virtual void release_kept_lines() {}
  virtual void start_clock() = 0;
  virtual void stop_clock() = 0;
  virtual double elapsed_ms() = 0;
  virtual void throw_if_launch_failed() = 0;
  // Waits for every stream of the device.
  virtual void wait_idle() = 0;
  // False after a fault that only a new process recovers from.
  virtual bool usable() = 0;

  // The kernels that `launch` queues on the stream that it is given. They are not run.
  virtual std::vector<KernelUse> capture(const std::function<void(void* stream)>& /*launch*/) {
    return {};
  }
  // Runs `launch`, which waits for its kernels, and sees each of their accesses.
  virtual AccessReport watch(const WatchRequest& /*request*/,
                             const std::function<void()>& /*launch*/) {
    return {.omission = "only the cpu backend sees them"};
  }
  // Named ranges for a profiler's timeline, where its marker library is present.
  virtual void begin_range(const std::string& /*name*/) {}
  virtual void end_range() {}

  // Returns `copy_gbs`, and a peak rate for each type, such as `f64_gflops`.
  virtual Fields measure_ceilings() { return {}; }
  // Any thread may call this.
  virtual Sensors read_sensors() { return {}; }
  // Runs one FP64 matrix instruction, and throws if its result is wrong.
  virtual MatrixCheck check_matrix_instruction() = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  // Throws when the runtime cannot tell, as with a driver that is missing or too old.
  virtual std::vector<DeviceInfo> devices() = 0;
  virtual Fields versions() = 0;
  // `arch` is the GPU to stand in for. Only an emulating backend reads it.
  virtual std::unique_ptr<Device> open(int index, const std::string& arch) = 0;
};

}  // namespace gemmlab
