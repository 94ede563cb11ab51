// The Device of the opencl backend: one in-order queue.
#include <algorithm>
#include <chrono>
#include <thread>

#include "backends/arch.hpp"
#include "backends/device.hpp"
#include "backends/opencl/runtime.hpp"

namespace gemmlab::opencl {
namespace {

constexpr cl_int kNoPlatform = -1001;  // from the loader, where no driver is installed

std::string device_text(cl_device_id device, cl_device_info what) {
  return text_from([&](std::size_t bytes, void* to, std::size_t* needed) {
    return clGetDeviceInfo(device, what, bytes, to, needed);
  });
}

bool is_gpu(cl_device_id device) {
  return (device_value<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
}

// The devices of all platforms, with the GPUs first.
std::vector<cl_device_id> all_devices() {
  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status == kNoPlatform || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr), "looking for platforms");
  std::vector<cl_device_id> found;
  for (cl_platform_id platform : platforms) {
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    found.resize(found.size() + count);
    check(
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &found[found.size() - count], nullptr));
  }
  std::ranges::stable_partition(found, is_gpu);
  return found;
}

DeviceInfo describe(cl_device_id device, int index) {
  return {"opencl",
          device_text(device, CL_DEVICE_NAME),
          device_text(device, CL_DEVICE_VERSION),
          index,
          static_cast<int>(device_value<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)),
          device_value<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
          false,
          device_value<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
          is_gpu(device),
          device_text(device, CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") != std::string::npos};
}

class OpenClDevice final : public Device {
 public:
  OpenClDevice(cl_device_id device, int index) : device_(device), info_(describe(device, index)) {
    select_device(device);
    const auto make_queue = [&](cl_int* status) {
      return clCreateCommandQueue(current_context(), device, CL_QUEUE_PROFILING_ENABLE, status);
    };
    queue_ = created("clCreateCommandQueue", make_queue, clReleaseCommandQueue);
    mark_ = compile_kernel("kernel void gemmlab_mark() {}", "gemmlab_mark");
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  // OpenCL does not say how much is in use.
  [[nodiscard]] std::uint64_t free_bytes() const override { return info_.memory_bytes; }

  std::string admit(const std::vector<std::string>& archs) override {
    if (!archs.empty()) throw Declined(arch_refusal(archs, info_.arch));
    select_device(device_);
    return info_.arch;
  }

  DeviceMemory allocate(std::size_t bytes) override { return opencl::allocate(bytes); }

  // A mapped buffer is how OpenCL gives out page-locked memory.
  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override {
    const auto make = [&](cl_int* status) {
      return clCreateBuffer(current_context(), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, status);
    };
    const Owned<cl_mem> buffer = created("locking host memory", make, clReleaseMemObject);
    cl_int status = CL_SUCCESS;
    void* memory = clEnqueueMapBuffer(queue(), buffer.get(), CL_TRUE, CL_MAP_WRITE, 0, bytes, 0,
                                      nullptr, nullptr, &status);
    check(status, "locking host memory");
    return {static_cast<std::byte*>(memory), [this, buffer](std::byte* mapped) {
              clEnqueueUnmapMemObject(queue(), buffer.get(), mapped, 0, nullptr, nullptr);
            }};
  }

  void fill(const Region& to, std::uint8_t byte) override {
    const std::size_t bytes = to.width * to.rows;
    if (bytes == 0) return;
    // OpenCL has no fill with a pitch, so padded rows are copied from a filled scratch buffer.
    const bool is_dense = to.pitch == to.width;
    const Location at = locate(is_dense ? to.start : scratch(bytes));
    const cl_uint word = byte * 0x01010101U;
    check(clEnqueueFillBuffer(queue(), at.buffer, &word, (at.offset | bytes) % 4 == 0 ? 4 : 1,
                              at.offset, bytes, 0, nullptr, nullptr),
          "filling device memory");
    if (!is_dense) copy(to, scratch_.get());
  }

  void copy(const Region& to, const std::byte* dense_rows) override {
    const Location target = locate(to.start);
    const Location source = locate(dense_rows);
    // Some drivers want each origin within its row.
    const auto origin = [](std::size_t offset, std::size_t pitch) {
      return std::array<std::size_t, 3>{offset % pitch, offset / pitch, 0};
    };
    const std::array<std::size_t, 3> extent{to.width, to.rows, 1};
    check(to.pitch == to.width
              ? clEnqueueCopyBuffer(queue(), source.buffer, target.buffer, source.offset,
                                    target.offset, to.width * to.rows, 0, nullptr, nullptr)
              : clEnqueueCopyBufferRect(queue(), source.buffer, target.buffer,
                                        origin(source.offset, to.width).data(),
                                        origin(target.offset, to.pitch).data(), extent.data(),
                                        to.width, 0, to.pitch, 0, 0, nullptr, nullptr),
          "copying on the device");
  }

  void upload(std::byte* to, const void* from, std::size_t bytes) override {
    const Location at = locate(to);
    check(clEnqueueWriteBuffer(queue(), at.buffer, CL_TRUE, at.offset, bytes, from, 0, nullptr,
                               nullptr),
          "copying in");
  }

  void download(void* to, const std::byte* from, std::size_t bytes) override {
    const Location at = locate(from);
    check(
        clEnqueueReadBuffer(queue(), at.buffer, CL_TRUE, at.offset, bytes, to, 0, nullptr, nullptr),
        "the kernel");
  }

  void* stream() override { return queue(); }

  // OpenCL C has no clock to spin on, so the queue waits for an event that a thread sets in time.
  void hold(double seconds) override {
    const auto make = [](cl_int* status) { return clCreateUserEvent(current_context(), status); };
    const Owned<cl_event> gate = created("clCreateUserEvent", make, clReleaseEvent);
    opener_ = std::jthread([=] {
      std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
      clSetUserEventStatus(gate.get(), CL_COMPLETE);
    });
    mark(gate.get());
  }

  // No query reports the last-level cache, so this writes twice the size of the largest, MI300's.
  void evict_caches() override {
    const std::size_t bytes = std::min<std::size_t>(512 << 20, info_.memory_bytes / 8);
    fill(Region::flat(scratch(bytes), bytes), 0);
  }

  // Drivers differ in what they record for a marker, so the clock is two empty kernels.
  void start_clock() override { start_ = mark(); }
  void stop_clock() override { stop_ = mark(); }

  double elapsed_ms() override {
    check(clFinish(queue()), "the kernel");
    const auto time_of = [](const Owned<cl_event>& event, cl_profiling_info what) {
      cl_ulong nanoseconds = 0;
      check(clGetEventProfilingInfo(event.get(), what, sizeof nanoseconds, &nanoseconds, nullptr));
      return static_cast<std::int64_t>(nanoseconds);
    };
    return 1e-6 * static_cast<double>(time_of(stop_, CL_PROFILING_COMMAND_START) -
                                      time_of(start_, CL_PROFILING_COMMAND_END));
  }

  void throw_if_launch_failed() override {}  // each call returns its own status
  void wait_idle() override { check(clFinish(queue()), "the kernel"); }
  bool usable() override { return clFinish(queue()) == CL_SUCCESS; }
  MatrixCheck check_matrix_instruction() override {
    return {"", "OpenCL C has no FP64 matrix instruction"};
  }

 private:
  [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }

  Owned<cl_event> mark(cl_event after = nullptr) {
    const std::size_t one = 1;
    cl_event event = nullptr;
    check(clEnqueueNDRangeKernel(queue(), mark_.get(), 1, nullptr, &one, &one,
                                 after != nullptr ? 1 : 0, after != nullptr ? &after : nullptr,
                                 &event),
          "the launch");
    return {event, clReleaseEvent};
  }

  std::byte* scratch(std::size_t bytes) {
    if (bytes > scratch_bytes_) scratch_ = allocate(bytes);
    scratch_bytes_ = std::max(bytes, scratch_bytes_);
    return scratch_.get();
  }

  cl_device_id device_;
  DeviceInfo info_;
  Owned<cl_command_queue> queue_;
  Owned<cl_kernel> mark_;
  Owned<cl_event> start_, stop_;
  DeviceMemory scratch_;
  std::size_t scratch_bytes_ = 0;
  std::jthread opener_;
};

class OpenClBackend final : public Backend {
 public:
  OpenClBackend() { this_module().backend = this; }

  std::vector<DeviceInfo> devices() override {
    std::vector<DeviceInfo> found;
    for (cl_device_id device : all_devices())
      found.push_back(describe(device, static_cast<int>(found.size())));
    return found;
  }

  Fields versions() override {
    std::string drivers;
    for (cl_device_id device : all_devices()) {
      const std::string driver = device_text(device, CL_DRIVER_VERSION);
      if (drivers.find(driver) == std::string::npos)
        drivers += (drivers.empty() ? "" : ", ") + driver;
    }
    return drivers.empty() ? Fields{} : Fields{{"driver", drivers}};
  }

  std::unique_ptr<Device> open(int index, const std::string& /*arch*/) override {
    return std::make_unique<OpenClDevice>(all_devices().at(index), index);
  }
};

OpenClBackend backend;

}  // namespace
}  // namespace gemmlab::opencl
