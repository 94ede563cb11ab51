// The passes of backends/passes.hpp, as kernels on the device's stream.
#pragma once

#include <gemmlab/runtime.hpp>

#include "backends/device.hpp"

namespace gemmlab {

template <class T>
__global__ void gemmlab_redraw(Redraw redraw) {
  GEMMLAB_SHORT_CODE
  for (std::int64_t at = std::int64_t{1} * blockIdx.x * blockDim.x + threadIdx.x; at < redraw.count;
       at += std::int64_t{1} * gridDim.x * blockDim.x)
    redraw.change<T>(at);
}

template <class T>
__global__ void gemmlab_widen(Widening widening) {
  const std::int64_t at = std::int64_t{1} * blockIdx.x * blockDim.x + threadIdx.x;
  if (at < widening.count) widening.widen<T>(at);
}

template <class T>
__global__ void gemmlab_unpair(Unpairing job) {
  const std::int64_t at = std::int64_t{1} * blockIdx.x * blockDim.x + threadIdx.x;
  if (at < job.items()) job.run<T>(at);
}

template <Scan::Step Which>
inline constexpr int kRowsAThread = Which == Scan::Step::kProducts ? 8 : 1;

template <Scan::Step Which, class T>
__global__ void gemmlab_scan(Scan scan, unsigned long long* worst) {
  const std::int64_t item = std::int64_t{1} * blockIdx.x * blockDim.x + threadIdx.x;
  if (item >= scan.items(Which, kRowsAThread<Which>)) return;
  const unsigned long long found = scan.run<Which, T, kRowsAThread<Which>>(item);
  if (Which == Scan::Step::kOfC && found > *static_cast<volatile unsigned long long*>(worst))
    atomicMax(worst, found);
}

class GpuPasses final : public Passes {
 public:
  explicit GpuPasses(Device& device) : device_(device) {}

  void redraw(const Redraw& redraw) override {
    constexpr std::int64_t kMostBlocks = 1 << 14;
    const auto kernel =
        redraw.type.visit([]<class T>(T /*element*/) { return &gemmlab_redraw<T>; });
    launch(kernel, std::min(ceil_div(redraw.count, kThreads), kMostBlocks), redraw);
  }

  void widen(const Widening& widening) override {
    launch(widening.type.visit([]<class T>(T /*element*/) { return &gemmlab_widen<T>; }),
           ceil_div(widening.count, kThreads), widening);
  }

  void unpair(const Unpairing& job) override {
    launch(
        job.to.type == ElementType::of<double>() ? &gemmlab_unpair<double> : &gemmlab_unpair<float>,
        ceil_div(job.items(), kThreads), job);
  }

  std::uint64_t scan(const Scan& scan) override {
    std::uint64_t worst = 0;
    device_.fill(Region::flat(worst_.get(), sizeof worst), 0);
    run<Scan::Step::kOfB>(scan);
    run<Scan::Step::kOfA>(scan);
    run<Scan::Step::kOfC>(scan);
    device_.download(&worst, worst_.get(), sizeof worst);
    return worst;
  }

  void multiply(const Scan& scan) override { run<Scan::Step::kProducts>(scan); }

 private:
  static constexpr std::int64_t kThreads = 128;

  template <Scan::Step Which>
  void run(const Scan& scan) {
    const auto kernel = scan.type_read_by(Which).visit(
        []<class T>(T /*element*/) { return &gemmlab_scan<Which, Scanned<T>>; });
    launch(kernel, ceil_div(scan.items(Which, kRowsAThread<Which>), kThreads), scan,
           reinterpret_cast<unsigned long long*>(worst_.get()));
  }

  template <class... Arguments>
  void launch(void (*kernel)(Arguments...), std::int64_t blocks, Arguments... arguments) {
    if (blocks == 0) return;
    hipLaunchKernelGGL(kernel, dim3(blocks), dim3(kThreads), 0,
                       static_cast<hipStream_t>(device_.stream()), arguments...);
    check(hipGetLastError(), "a pass over the matrices");
  }

  Device& device_;
  DeviceMemory worst_ = workspace<std::byte>(sizeof(std::uint64_t));
};

}  // namespace gemmlab
