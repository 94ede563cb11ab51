// The Device of the hip and cuda backends.
#include <gemmlab/runtime.hpp>
#include <type_traits>

#include "backends/arch.hpp"
#include "backends/device.hpp"
#include "backends/gpu/ceilings.hpp"
#include "backends/gpu/gpu_passes.hpp"
#include "backends/gpu/pinned_relay.hpp"
#include "backends/gpu/platform.hpp"
#include "backends/gpu/spin.hpp"
#include "backends/matrix_check.hpp"

namespace gemmlab {
namespace {

// Keeps the stream busy for `ticks`, for Device::hold. A kernel that waited for the host instead
// would deadlock when the next launch loads its code lazily.
__global__ void gemmlab_hold(long long ticks) {
  spin_for(ticks, [] { return platform::ticks(); });
}

__global__ void gemmlab_read_guard(Filling filling, int* differs) {
  const Region& region = filling.region;
  for (std::size_t row = blockIdx.y; row < region.rows; row += gridDim.y) {
    for (std::size_t at = blockIdx.x * blockDim.x + threadIdx.x; at < region.width;
         at += gridDim.x * blockDim.x) {
      if (static_cast<std::uint8_t>(region.start[row * region.pitch + at]) != filling.byte)
        *differs = 1;
    }
  }
}

hipDeviceProp_t properties_of(int index) {
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, index), "hipGetDeviceProperties");
  return properties;
}

// The card is found by its bus address, because only the runtime's numbers follow the variables
// that hide devices.
std::function<Sensors()> sensors_of(int index) {
  std::array<char, 32> address{};
  if (hipDeviceGetPCIBusId(address.data(), address.size(), index) == hipSuccess)
    return platform::open_sensors(address.data());
  static_cast<void>(hipGetLastError());
  return [] { return Sensors(); };
}

DeviceInfo describe(int index) {
  const hipDeviceProp_t properties = properties_of(index);
  const std::string arch = arch_of(properties);
  // Some ROCm releases leave the name empty.
  const std::string name = properties.name[0] != '\0' ? properties.name : arch;
  return {.backend = GEMMLAB_BACKEND,
          .name = name,
          .arch = arch,
          .index = index,
          .multiprocessors = properties.multiProcessorCount,
          .memory_bytes = properties.totalGlobalMem,
          .shares_host_memory = platform::shares_host_memory(properties)};
}

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

Owned<hipEvent_t> make_event() {
  hipEvent_t event = nullptr;
  check(hipEventCreateWithFlags(&event, platform::timing_event_flags()), "hipEventCreate");
  return {event, [](hipEvent_t owned) { static_cast<void>(hipEventDestroy(owned)); }};
}

Owned<hipStream_t> make_stream(unsigned flags) {
  hipStream_t stream = nullptr;
  check(hipStreamCreateWithFlags(&stream, flags), "hipStreamCreate");
  return {stream, [](hipStream_t owned) { static_cast<void>(hipStreamDestroy(owned)); }};
}

Owned<hipGraph_t> capture_graph(const std::function<void(void*)>& launch) {
  // The stream is never destroyed, since a library may remember the last stream that it was given.
  static const auto* const stream = new Owned<hipStream_t>(make_stream(hipStreamNonBlocking));
  check(hipStreamBeginCapture(stream->get(), hipStreamCaptureModeRelaxed));
  std::exception_ptr failure;
  try {
    launch(stream->get());
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  hipGraph_t graph = nullptr;
  check(hipStreamEndCapture(stream->get(), &graph));
  Owned<hipGraph_t> owned(graph, [](hipGraph_t made) { static_cast<void>(hipGraphDestroy(made)); });
  if (failure) std::rethrow_exception(failure);
  return owned;
}

class GpuDevice final : public Device {
 public:
  explicit GpuDevice(int index) : info_(describe(index)), sensors_(sensors_of(index)) {
    info_.has_power_sensor = sensors_().power_w.is_known();
    hipLaunchKernelGGL(gemmlab_hold, 1, 1, 0, stream_, 0);
    if (const hipError_t status = hipGetLastError(); status != hipSuccess) {
      throw std::runtime_error(
          "a first kernel did not start on " + info_.name + " (" + hipGetErrorString(status) +
          "); this build is for " GEMMLAB_TARGETS ", so try `make ARCH=" + info_.arch + "`");
    }
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }

  [[nodiscard]] std::uint64_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(hipMemGetInfo(&free, &total), "hipMemGetInfo");
    return free;
  }

  std::string admit(const std::vector<std::string>& archs) override {
    if (!archs.empty() && !is_among(info_.arch, archs)) {
      throw Declined(arch_refusal(archs, info_.arch));
    }
    return info_.arch;
  }

  DeviceMemory allocate(std::size_t bytes) override { return workspace<std::byte>(bytes); }

  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override {
    void* memory = nullptr;
    check(hipHostMalloc(&memory, bytes, 0), "locking host memory");
    return {static_cast<std::byte*>(memory),
            [](std::byte* owned) { static_cast<void>(hipHostFree(owned)); }};
  }

  void fill(const Region& to, std::uint8_t byte) override {
    if (to.width == 0 || to.rows == 0) return;
    check(to.pitch == to.width
              ? hipMemsetAsync(to.start, byte, to.width * to.rows, stream_)
              : hipMemset2DAsync(to.start, to.pitch, byte, to.width, to.rows, stream_),
          "filling device memory");
  }

  void copy(const Region& to, const std::byte* from) override {
    const hipMemcpyKind kind = hipMemcpyDeviceToDevice;
    check(to.pitch == to.width ? hipMemcpyAsync(to.start, from, to.width * to.rows, kind, stream_)
                               : hipMemcpy2DAsync(to.start, to.pitch, from, to.width, to.width,
                                                  to.rows, kind, stream_),
          "copying on the device");
  }

  void upload(std::byte* to, const void* from, std::size_t bytes) override {
    check(hipMemcpyAsync(to, from, bytes, hipMemcpyHostToDevice, stream_), "copying in");
    check(hipStreamSynchronize(stream_), "copying in");
  }

  void download(void* to, const std::byte* from, std::size_t bytes) override {
    if (bytes > PinnedRelay::kHalfBytes && relay_.download(to, from, bytes, stream_)) return;
    check(hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToHost, stream_), "the kernel");
    check(hipStreamSynchronize(stream_), "the kernel");
  }

  bool keeps(const std::vector<Filling>& fillings) override {
    constexpr std::size_t kThreads = 256, kMostBlocks = 2048;
    fill(Region::flat(flag_.get(), sizeof(int)), 0);
    for (const Filling& filling : fillings) {
      const std::size_t across = std::min(ceil_div(filling.region.width, kThreads), kMostBlocks);
      const dim3 grid(across, std::min(filling.region.rows, kMostBlocks / across));
      hipLaunchKernelGGL(gemmlab_read_guard, grid, kThreads, 0, stream_, filling,
                         reinterpret_cast<int*>(flag_.get()));
    }
    check(hipGetLastError(), "reading the guard bands");
    int differs = 0;
    download(&differs, flag_.get(), sizeof differs);
    return differs == 0;
  }

  Passes* passes() override { return &passes_; }

  void* stream() override { return stream_; }
  void use_default_stream(bool uses) override { stream_ = uses ? nullptr : own_stream_.get(); }

  // The stream is kept busy for a long time first. If it is free again when the launch returns, the
  // launch has waited for it, or is so slow on the host that it must be timed in the same way.
  bool waits_in(const std::function<void()>& launch) override {
    constexpr double kLongHold = 20e-3;
    hold(kLongHold);
    start_clock();
    launch();
    throw_if_launch_failed();
    const bool has_waited = hipEventQuery(start_.get()) == hipSuccess;
    static_cast<void>(hipGetLastError());
    wait_idle();
    return has_waited;
  }

  void hold(double seconds) override {
    hipLaunchKernelGGL(gemmlab_hold, 1, 1, 0, stream_,
                       static_cast<long long>(seconds * ticks_per_second_));
    check(hipGetLastError(), "holding the stream");
  }

  void evict_caches() override {
    if (!scratch_) scratch_ = allocate(scratch_bytes_);
    fill(Region::flat(scratch_.get(), scratch_bytes_), 0);
  }

  void release_kept_lines() override { platform::release_kept_lines(stream_); }

  void start_clock() override { check(hipEventRecord(start_.get(), stream_), "hipEventRecord"); }
  void stop_clock() override { check(hipEventRecord(stop_.get(), stream_), "the launch"); }

  double elapsed_ms() override {
    float milliseconds = 0;
    check(hipEventSynchronize(stop_.get()), "the kernel");
    check(hipEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "hipEventElapsedTime");
    return milliseconds;
  }

  void throw_if_launch_failed() override { check(hipGetLastError(), "the launch"); }
  void wait_idle() override { check(hipDeviceSynchronize(), "the kernel"); }

  bool usable() override {
    static_cast<void>(hipGetLastError());
    return hipDeviceSynchronize() == hipSuccess;
  }

  // A launch that cannot be captured, such as one that waits, gives nothing.
  std::vector<KernelUse> capture(const std::function<void(void*)>& launch) override {
    std::vector<KernelUse> kernels;
    try {
      const Owned<hipGraph_t> graph = capture_graph(launch);
      std::size_t count = 0;
      check(hipGraphGetNodes(graph.get(), nullptr, &count));
      std::vector<hipGraphNode_t> nodes(count);
      if (count > 0) check(hipGraphGetNodes(graph.get(), nodes.data(), &count));
      for (hipGraphNode_t node : nodes)
        kernels.push_back(platform::describe_node(node, properties_));
      std::erase_if(kernels, [](const KernelUse& kernel) { return kernel.block_threads == 0; });
    } catch (const std::exception&) {
      kernels.clear();
    }
    static_cast<void>(hipGetLastError());
    wait_idle();  // for what it queued elsewhere
    return kernels;
  }

  void begin_range(const std::string& name) override { platform::begin_range(name.c_str()); }
  void end_range() override { platform::end_range(); }

  Fields measure_ceilings() override { return measure_gpu_ceilings(*this); }
  Sensors read_sensors() override { return sensors_(); }
  MatrixCheck check_matrix_instruction() override {
    return check_matrix_instruction_of(info_.arch);
  }

 private:
  DeviceInfo info_;
  std::function<Sensors()> sensors_;
  // A blocking stream: work on the default stream is ordered with it, and so is timed.
  Owned<hipStream_t> own_stream_ = make_stream(hipStreamDefault);
  hipStream_t stream_ = own_stream_.get();
  Owned<hipEvent_t> start_ = make_event(), stop_ = make_event();
  hipDeviceProp_t properties_ = properties_of(info_.index);
  double ticks_per_second_ = platform::ticks_per_second(info_.index);
  std::size_t scratch_bytes_ = platform::eviction_bytes(properties_);
  PinnedRelay relay_;
  GpuPasses passes_{*this};
  DeviceMemory scratch_, flag_ = workspace<std::byte>(sizeof(int));
};

class GpuBackend final : public Backend {
 public:
  GpuBackend() { this_module().backend = this; }

  std::vector<DeviceInfo> devices() override {
    int count = 0;
    const hipError_t status = hipGetDeviceCount(&count);
    if (status == hipErrorNoDevice) return {};
    check(status, "looking for devices");
    std::vector<DeviceInfo> found;
    found.reserve(count);
    for (int index = 0; index < count; ++index) found.push_back(describe(index));
    return found;
  }

  Fields versions() override {
    Fields fields = platform::versions();
    fields.emplace_back("built_for", GEMMLAB_TARGETS);
    return fields;
  }

  std::unique_ptr<Device> open(int index, const std::string& /*arch*/) override {
    check(hipSetDevice(index), "hipSetDevice");
    return std::make_unique<GpuDevice>(index);
  }
};

GpuBackend backend;

}  // namespace
}  // namespace gemmlab
