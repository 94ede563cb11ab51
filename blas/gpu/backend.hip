// The library's backend for a GPU.
#include "backend.hpp"

#include <mutex>

#include "gain.hpp"
#include "quiet_arithmetic.hpp"
#include "workspace_pool.hpp"

namespace gemmlab::blas {
namespace {

using Takes = Policy::Takes;

// What is kept for the streams that run on one set of multiprocessors.
class Context {
 public:
  // This throws if the module has no code for the card, which a launch would show too late.
  explicit Context(hipStream_t stream) {
    const QuietArithmetic quiet;
    const RelaxedCapture relaxed;
    load_kernels();
    multiprocessors_ = multiprocessors_of(stream);
  }

  static Context& of(hipStream_t stream) {
    static std::mutex guard;
    static std::map<unsigned long long, Context> contexts;
    const auto owner = owner_of(stream);
    const std::scoped_lock lock(guard);
    return contexts.try_emplace(owner, stream).first->second;
  }

  [[nodiscard]] int multiprocessors() const { return multiprocessors_; }

  template <class T>
  std::shared_ptr<const Route> route(const RouteKey& key, std::int64_t count, Takes takes) {
    constexpr std::size_t kMostRoutes = 4096;
    const std::scoped_lock lock(mutex_);
    const Request request{key, count, takes};
    if (const auto found = routes_.find(request); found != routes_.end()) return found->second;
    if (routes_.size() >= kMostRoutes) routes_.clear();
    const auto made = std::make_shared<const Route>(plan<T>(key, count, takes));
    return routes_[request] = made;
  }

 private:
  using Request = std::tuple<RouteKey, std::int64_t, Takes>;

  template <class T>
  static Route plan(const RouteKey& key, std::int64_t count, Takes takes) {
    // A part is about ten launches. The host must wait once a stream has a thousand ahead of it.
    constexpr int kMostParts = 64;
    const QuietArithmetic quiet;
    const RelaxedCapture relaxed;
    Route route =
        takes == Takes::kThoseWithAGain ? gainful_route_for<T>(key, count) : route_for<T>(key);
    if (takes == Takes::kEveryCall || route.refusal != nullptr) return route;
    if (route.was_cramped && std::isinf(route.cycles)) route.refusal = "memory is short";
    if (count > kMostParts / route.parts) route.refusal = "it would take too many launches";
    return route;
  }

  int multiprocessors_ = 0;
  std::mutex mutex_;
  std::map<Request, std::shared_ptr<const Route>> routes_;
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

// What one run of its route multiplies: the whole call, or one matrix of its batch.
Product run_of(const Call& call, int index) {
  return call.is_batch_for_one_launch() ? call.for_kernels() : call.for_kernels().matrix(index);
}

RouteKey key_for(const Call& call, const Policy& policy, const Context& context) {
  const auto is_misaligned = [&](const StridedMatrix& matrix) {
    return reinterpret_cast<std::uintptr_t>(matrix.start) % kOperandAlignment != 0 ||
           (!call.is_batch_for_one_launch() &&
            matrix.batch_stride * matrix.type.bytes() % kOperandAlignment != 0);
  };
  const Product product = call.for_kernels();
  return {run_of(call, 0).without_data(),
          {is_misaligned(product.a), is_misaligned(product.b), is_misaligned(product.c)},
          policy.is_native,
          policy.workspace_bytes,
          context.multiprocessors()};
}

template <class T>
void scale_c(const Call& call, hipStream_t stream) {
  Product product = call.for_kernels();
  if (!call.is_batch_for_one_launch())
    return queue_copy<T>(product.c, product.c, product.m, product.n, stream,
                         {product.beta, product.beta_imag});
  // An infinite alpha must not count, and a sum of -0 leaves the sign of a zero in C alone.
  product.alpha = product.reads_c() ? -1 : 1;
  product.alpha_imag = 0;
  product.k = 0;
  const QuietArithmetic quiet;
  last_resort<T>(product).launch.run(product, stream);
}

// A refusal is not thrown, since that would take longer than a short product.
template <class T>
Answer multiply_on_gpu(const Call& call, const Policy& policy) {
  auto* const stream = static_cast<hipStream_t>(call.stream);
  Context& context = Context::of(stream);
  if (call.only_scales_c()) return launched("scale", [&] { scale_c<T>(call, stream); });
  const int runs = call.is_batch_for_one_launch() ? 1 : call.product.batch_count;
  RouteKey key = key_for(call, policy, context);
  const auto find_route = [&] { return context.route<T>(key, runs, policy.takes); };
  std::shared_ptr<const Route> route = find_route();
  if (route->refusal != nullptr) return {Answer::Kind::kDeclined, route->refusal};
  if (is_capturing(stream)) {
    if (policy.takes != Takes::kEveryCall)
      return {Answer::Kind::kDeclined, "the stream is being captured"};
    key.most_bytes = 0;  // a graph would keep the workspace's address
    route = find_route();
  }
  if (policy.takes != Takes::kEveryCall && hipPeekAtLastError() != hipSuccess)
    return {Answer::Kind::kDeclined, "the runtime has an error waiting"};

  const QuietArithmetic quiet;
  const RelaxedCapture relaxed;
  while (route->bytes > 0 && key.workspace == nullptr) {
    key.workspace = WorkspacePool::get().take(route->bytes, stream);
    if (key.workspace != nullptr) break;
    key.most_bytes = route->bytes / 2;
    route = find_route();
    if (route->refusal != nullptr) return {Answer::Kind::kDeclined, "memory is short"};
  }
  const auto give_back = [&](char* memory) {
    static_cast<void>(StreamOrderedPool::give_back(memory, stream));
  };
  const std::unique_ptr<char, decltype(give_back)> borrowed(key.workspace, give_back);
  if (borrowed) route = find_route();
  return launched(route->name, [&] {
    for (int index = 0; index < runs; ++index) route->launch.run(run_of(call, index), stream);
  });
}

Answer multiply(const Call& call, const Policy& policy) noexcept try {
  return in_type_of(call, [&]<class T>(T /*element*/) { return multiply_on_gpu<T>(call, policy); });
} catch (const std::exception& error) {
  return {Answer::Kind::kDeclined, error.what()};
}

bool has_device() noexcept {
  int count = 0;
  return hipGetDeviceCount(&count) == hipSuccess && count > 0;
}

void prepare(const Policy& policy) noexcept try {
  if (policy.takes != Takes::kThoseWithAGain || device_arch() == "sm_90") Context::of(nullptr);
} catch (const std::exception&) {
  return;  // the first call meets the same fault, and names it
}

void release_workspace(bool waits) noexcept try {
  const RelaxedCapture relaxed;
  if (waits) check(hipDeviceSynchronize());
  WorkspacePool::get().return_idle_memory();
} catch (const std::exception&) {
  return;  // a device that cannot be used has no workspace
}

}  // namespace
}  // namespace gemmlab::blas

const gemmlab::blas::Backend* gemmlab_blas_module() {
  using namespace gemmlab::blas;
  static constexpr Backend kBackend{GEMMLAB_BACKEND, has_device, prepare, multiply,
                                    release_workspace};
  return &kBackend;
}
