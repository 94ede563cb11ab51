// The Device of the cpu backend. Its stream runs each call at once, so host clocks time it.
#include <chrono>
#include <gemmlab/runtime.hpp>
#include <vector>

#include "backends/cpu/ceilings.hpp"
#include "backends/cpu/runtime.hpp"
#include "backends/device.hpp"
#include "backends/matrix_check.hpp"
#include "support/machine.hpp"

namespace gemmlab {
namespace {

DeviceInfo describe_host(const std::string& arch) {
  return {"cpu",
          processor_name(),
          arch,
          0,
          static_cast<int>(usable_cores()),
          total_host_bytes(),
          true,
          true,
          false};
}

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(const std::string& arch) : info_(describe_host(arch)) {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] std::uint64_t free_bytes() const override { return free_host_bytes(); }

  std::string admit(const std::vector<std::string>& archs) override {
    const bool fits = archs.empty() || is_among(info_.arch, archs);
    for (const std::string& entry : fits ? Archs{info_.arch} : archs) {
      for (const Arch& arch : kArchs) {
        if (!is_among(std::string(arch.name), {entry})) continue;
        cpu::stand_in_for(arch);
        return std::string(arch.name);
      }
    }
    throw Declined(arch_refusal(archs, info_.arch));
  }

  DeviceMemory allocate(std::size_t bytes) override {
    auto* memory = static_cast<std::byte*>(cpu::map_fenced(bytes));
    if (memory == nullptr) throw Declined(std::to_string(bytes) + " bytes do not fit in memory");
    return {memory, cpu::unmap_fenced};
  }

  void fill(const Region& to, std::uint8_t byte) override {
    check(hipMemset2DAsync(to.start, to.pitch, byte, to.width, to.rows, cpu::timed_stream()));
  }
  void copy(const Region& to, const std::byte* from) override {
    check(hipMemcpy2DAsync(to.start, to.pitch, from, to.width, to.width, to.rows,
                           hipMemcpyDeviceToDevice, cpu::timed_stream()));
  }
  void upload(std::byte* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  void download(void* to, const std::byte* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  bool keeps(const std::vector<Filling>& fillings) override {
    return std::ranges::all_of(
        fillings, [](const Filling& filling) { return filling.is_kept_at(filling.region.start); });
  }

  void* stream() override { return on_default_stream_ ? nullptr : cpu::timed_stream(); }
  void use_default_stream(bool uses) override { on_default_stream_ = uses; }
  bool waits_in(const std::function<void()>& launch) override {
    const std::size_t before = cpu::waits_so_far();
    launch();
    const bool has_waited = cpu::waits_so_far() != before;
    throw_if_launch_failed();
    wait_idle();
    return has_waited;
  }
  void hold(double /*seconds*/) override {}

  void evict_caches() override {
    scratch_.resize(2 * last_level_cache_bytes());
    for (std::size_t at = 0; at < scratch_.size(); at += 64) ++scratch_[at];
  }

  void start_clock() override { start_ = Clock::now(); }
  void stop_clock() override {
    // The default stream waits for the blocking ones.
    if (on_default_stream_) check(hipStreamSynchronize(nullptr));
    stop_ = Clock::now();
  }
  double elapsed_ms() override {
    return std::chrono::duration<double, std::milli>(stop_ - start_).count();
  }

  void throw_if_launch_failed() override { check(hipGetLastError(), "the launch"); }
  void wait_idle() override { check(hipDeviceSynchronize()); }
  bool usable() override {
    static_cast<void>(hipGetLastError());
    return hipDeviceSynchronize() == hipSuccess;
  }

  std::vector<KernelUse> capture(const std::function<void(void*)>& launch) override {
    std::vector<KernelUse> kernels;
    const std::shared_ptr<void> ends_capture(nullptr, [](void*) { cpu::capture_into(nullptr); });
    cpu::capture_into(&kernels);
    launch(stream());
    throw_if_launch_failed();
    return kernels;
  }

  AccessReport watch(const WatchRequest& request, const std::function<void()>& launch) override {
    return cpu::watch_accesses(request, launch);
  }

  Fields measure_ceilings() override { return measure_host_ceilings(*this); }
  MatrixCheck check_matrix_instruction() override { return check_matrix_instruction_of(admit({})); }

 private:
  using Clock = std::chrono::steady_clock;
  DeviceInfo info_;
  Clock::time_point start_, stop_;
  bool on_default_stream_ = false;
  std::vector<unsigned char> scratch_;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend() { this_module().backend = this; }

  std::vector<DeviceInfo> devices() override { return {describe_host("")}; }
  Fields versions() override { return {}; }
  std::unique_ptr<Device> open(int /*index*/, const std::string& arch) override {
    return std::make_unique<CpuDevice>(arch);
  }
};

CpuBackend backend;

}  // namespace
}  // namespace gemmlab
