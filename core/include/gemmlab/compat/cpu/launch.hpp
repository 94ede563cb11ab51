// Kernel launches.
#pragma once

#include <functional>
#include <tuple>
#include <type_traits>

#include "host_api.hpp"
#include "language.hpp"

namespace gemmlab::cpu {

struct LaunchConfig {
  // A constructor, so that sizes convert as they do between <<< and >>>.
  LaunchConfig(dim3 grid_size, dim3 block_size, std::size_t shared = 0, hipStream_t on = nullptr)
      : grid(grid_size), block(block_size), shared_bytes(shared), stream(on) {}
  dim3 grid, block;
  std::size_t shared_bytes;
  hipStream_t stream;
  dim3 cluster = {1, 1, 1};
};

// `kernel` is null when the call names an overload set. It serves to look up the kernel's limits.
GEMMLAB_CPU_API void enqueue_grid(const LaunchConfig& config, const void* kernel,
                                  std::function<void()> thread_body);

template <class... Parameters>
const void* address_of(int /*makes the call dependent*/, void (*kernel)(Parameters...)) {
  return reinterpret_cast<const void*>(kernel);
}

// A launch that is waiting for its arguments. compile/rewrite.cpp writes calls of it too.
template <class Locate, class Call>
auto launcher(Locate locate, Call call, const LaunchConfig& config) {
  const void* kernel = nullptr;
  if constexpr (std::is_invocable_v<Locate, int>) kernel = locate(0);
  return [=](auto... arguments) { enqueue_grid(config, kernel, [=] { call(arguments...); }); };
}

}  // namespace gemmlab::cpu

template <class... Parameters>
hipError_t hipLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void** arguments,
                           std::size_t shared_bytes = 0, hipStream_t stream = nullptr) {
  const std::tuple<Parameters...> values{*static_cast<Parameters*>(*arguments++)...};
  gemmlab::cpu::enqueue_grid({grid, block, shared_bytes, stream},
                             reinterpret_cast<const void*>(kernel),
                             [=] { std::apply(kernel, values); });
  return hipPeekAtLastError();
}

#define GEMMLAB_LAUNCHER_(config, ...)                                            \
  ::gemmlab::cpu::launcher(                                                       \
      [&](auto tag_) -> decltype(::gemmlab::cpu::address_of(tag_, __VA_ARGS__)) { \
        return ::gemmlab::cpu::address_of(tag_, __VA_ARGS__);                     \
      },                                                                          \
      [=](const auto&... arguments_) { __VA_ARGS__(arguments_...); },             \
      ::gemmlab::cpu::LaunchConfig config)

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) \
  GEMMLAB_LAUNCHER_((grid, block, shared, stream), kernel)(__VA_ARGS__)
