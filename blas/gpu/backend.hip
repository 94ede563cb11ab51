// The library's backend for a GPU.
#include "backend.hpp"

#include <mutex>

#include "platform.hpp"
#include "route.hpp"
#include "vendor_model.hpp"
#include "workspace_pool.hpp"

namespace gemmlab::blas {
namespace {

using Takes = Policy::Takes;

// What is kept for one device.
class DeviceState {
 public:
  // This throws if the module has no code for the card, which a launch would show too late.
  DeviceState() { allow_dynamic_shared(gemmlab_scaled_copy<float>, 0); }

  // Never destroyed, since the runtime may be gone by the time that statics are.
  static DeviceState& current() {
    static std::mutex guard;
    static auto& states = *new std::map<unsigned long long, DeviceState>;
    const auto number = context_number();
    const std::scoped_lock lock(guard);
    return states[number];
  }

  template <class T>
  std::shared_ptr<const Route<T>> route(const RouteKey& key) {
    constexpr std::size_t kMostRoutes = 4096;
    auto& routes = std::get<Routes<T>>(routes_);
    if (const auto found = routes.find(key); found != routes.end()) return found->second;
    if (routes.size() >= kMostRoutes) routes.clear();
    const auto made = std::make_shared<const Route<T>>(route_for<T>(key));
    return routes[key] = made;
  }

  std::mutex mutex;
  WorkspacePool pool;

 private:
  template <class T>
  using Routes = std::map<RouteKey, std::shared_ptr<const Route<T>>>;

  std::tuple<Routes<double>, Routes<float>> routes_;
};

// Nothing has been queued before this, so only here can a failure leave C changed.
template <class Queue>
Answer launched(const std::string& kernel, Queue queue_work) try {
  // On AMD the runtime is the program's too, and an error of its own must be left for it.
  const hipError_t earlier = hipPeekAtLastError();
  queue_work();
  if (hipPeekAtLastError() != earlier) check(hipGetLastError(), "the launch");
  return {Answer::Kind::kDone, kernel};
} catch (const std::exception& error) {
  return {Answer::Kind::kLaunchFailed, error.what()};
}

template <class T>
RouteKey key_for(const Call& call, const Policy& policy) {
  const LayoutGemm<T> g = call.product<T>();
  const auto is_misaligned = [&](const void* start, std::int64_t stride) {
    return reinterpret_cast<std::uintptr_t>(start) % kOperandAlignment != 0 ||
           (call.count > 1 && stride * sizeof(T) % kOperandAlignment != 0);
  };
  // The product is transposed, so the call's B is its A.
  return {{{g.m, g.n, g.k, g.lda, g.ldb, g.ldc}, g.layout},
          {is_misaligned(g.a, call.stride_b), is_misaligned(g.b, call.stride_a),
           is_misaligned(g.c, call.stride_c)},
          policy.is_native,
          policy.workspace_bytes};
}

// Null if there is none. It is not thrown, since that would take longer than a short product.
template <class T>
const char* reason_to_decline(const Route<T>& route, const RouteKey& key, const Call& call,
                              Takes takes) {
  if (takes != Takes::kEveryCall && route.was_cramped && std::isinf(route.cycles))
    return "memory is short";
  if (takes == Takes::kThoseWithAGain && route.cycles * static_cast<double>(call.count) >=
                                             least_vendor_cycles<T>(key.shape, call.count))
    return "no gain is expected";
  return nullptr;
}

template <class T>
Answer multiply_on_gpu(const Call& call, const Policy& policy) {
  auto* const stream = static_cast<hipStream_t>(call.stream);
  const RelaxedCapture relaxed;
  DeviceState& device = DeviceState::current();
  RouteKey key = key_for<T>(call, policy);
  if (is_capturing(stream)) {
    if (policy.takes != Takes::kEveryCall)
      return {Answer::Kind::kDeclined, "the stream is being captured"};
    key.most_bytes = 0;  // a graph would keep the workspace's address
  }
  if (policy.takes != Takes::kEveryCall && hipPeekAtLastError() != hipSuccess)
    return {Answer::Kind::kDeclined, "the runtime has an error waiting"};
  if (call.only_scales_c()) {
    const LayoutGemm<T> g = call.product<T>();
    return launched("scale", [&] { queue<T>({g.c, g.ldc, g.c, g.ldc, g.m, g.n, g.beta}, stream); });
  }

  std::unique_lock lock(device.mutex);
  std::shared_ptr<const Route<T>> route;
  WorkspacePool::Block* block = nullptr;
  while (block == nullptr) {
    route = device.route<T>(key);
    if (const char* reason = reason_to_decline(*route, key, call, policy.takes))
      return {Answer::Kind::kDeclined, reason};
    if (route->bytes == 0) break;
    block = device.pool.take(route->bytes, policy.workspace_bytes, stream);
    if (block == nullptr) key.most_bytes = route->bytes / 2;
  }
  if (block != nullptr) {
    key.workspace = block->memory.get();
    route = device.route<T>(key);
  } else {
    lock.unlock();
  }
  Answer answer = launched(route->name, [&] {
    for (std::int64_t index = 0; index < call.count; ++index)
      route->launch.run(call.product<T>(index), stream);
  });
  if (block != nullptr && block->give_back() != hipSuccess)
    answer = {Answer::Kind::kLaunchFailed, "the stream took no event"};
  return answer;
}

Answer multiply(const Call& call, const Policy& policy) noexcept try {
  return call.is_double ? multiply_on_gpu<double>(call, policy)
                        : multiply_on_gpu<float>(call, policy);
} catch (const std::exception& error) {
  return {Answer::Kind::kDeclined, error.what()};
}

bool has_device() noexcept {
  int count = 0;
  return hipGetDeviceCount(&count) == hipSuccess && count > 0;
}

void release_workspace() noexcept try {
  const RelaxedCapture relaxed;
  DeviceState& device = DeviceState::current();
  const std::scoped_lock lock(device.mutex);
  device.pool.release();
} catch (const std::exception&) {
  return;  // a device that cannot be used has no workspace
}

}  // namespace
}  // namespace gemmlab::blas

const gemmlab::blas::Backend* gemmlab_blas_module() {
  using namespace gemmlab::blas;
  static constexpr Backend kBackend{GEMMLAB_BACKEND, has_device, multiply, release_workspace};
  return &kBackend;
}
