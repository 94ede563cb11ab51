#include "intercept.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdio>
#include <mutex>

#include "environment.hpp"
#include "quiet_arithmetic.hpp"
#include "trace.hpp"

namespace gemmlab::blas {
namespace {

constexpr const char* kEmptyOrFaulty = "the call is empty or faulty";

void warn(const std::string& text) { std::fprintf(stderr, "gemmlab: %s\n", text.c_str()); }

// Made on demand, as another library may multiply before ours has started.
const std::filesystem::path& first_folder() {
  std::error_code gone;
  static const std::filesystem::path folder = std::filesystem::current_path(gone);
  return folder;
}

[[gnu::constructor]] void note_first_folder() { first_folder(); }

class Preload {
 public:
  // Made at the first call.
  static Preload& get() {
    static std::once_flag first_call;
    std::call_once(first_call, [] {
      // A forked child starts with no counts, and makes a trace of its own.
      pthread_atfork(nullptr, nullptr, [] { made = new Preload; });
      made = new Preload;
    });
    return *made;
  }
  static inline std::atomic<Preload*> made;

  void prepare_for(const Vendor& vendor) {
    if (is_off_) return;
    if (const Backend* backend = backend_for(vendor).backend) backend->prepare(policy_);
  }

  [[nodiscard]] Interest interest() const {
    if (is_tracing_ || is_verbose_) return Interest::kAllCalls;
    if (is_off_) return Interest::kNone;
    return policy_.takes == Policy::Takes::kThoseWithAGain ? Interest::kLargeCalls
                                                           : Interest::kAllCalls;
  }

  void release_idle_workspace() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [vendor, loaded] : backends_) {
      if (loaded.backend != nullptr) loaded.backend->release_workspace(false);
    }
  }

  void finish() {
    with_trace([](CallTrace& trace) { trace.write(); });
    const std::scoped_lock lock(mutex_);
    for (const auto& [fate, count] : tallies_)
      warn(std::to_string(count) + (count == 1 ? " call " : " calls ") + fate);
  }

  std::optional<int> handle(const Vendor& vendor, const VendorCall& given) {
    const Answer answer = answer_to(vendor, given);
    if (is_verbose_) {
      const std::scoped_lock lock(mutex_);
      const bool is_ours = answer.kind == Answer::Kind::kDone;
      ++tallies_[(is_ours ? "taken by " : "passed on, as ") + std::string(answer.text)];
    }
    if (answer.kind == Answer::Kind::kDone) return 0;
    if (answer.kind == Answer::Kind::kDeclined) return {};
    warn(std::string("a GEMM failed: ") + answer.text);
    return vendor.failure_status;
  }

 private:
  Preload() {
    try {
      if (const std::string file = text_in("GEMMLAB_TRACE"); !file.empty())
        trace_.emplace(first_folder() / file);
      is_tracing_ = trace_.has_value();
      is_verbose_ = is_switched_on("GEMMLAB_VERBOSE");
      policy_ = policy_from_environment();
      const std::string mode = choice_in("GEMMLAB_PRELOAD", {"auto", "all", "off"});
      policy_.takes = mode == "all" ? Policy::Takes::kUsualCalls : Policy::Takes::kThoseWithAGain;
      is_off_ = mode == "off";
    } catch (const std::invalid_argument& error) {
      warn(error.what() + std::string("; every call is passed on"));
    }
  }

  // What can be told without asking the handle.
  [[nodiscard]] const char* reason_to_pass(const Vendor& vendor, const VendorCall& given) const {
    const auto& [a_and_b, c, scalars, arithmetic] = given.types;
    const bool is_automatic = policy_.takes == Policy::Takes::kThoseWithAGain;
    if (is_off_) return "GEMMLAB_PRELOAD is off";
    if (is_automatic && !vendor.has_model) return "GEMMLAB_PRELOAD=all is needed on this GPU";
    if (!a_and_b || !has_routine_for(*a_and_b) || c != a_and_b || scalars != a_and_b)
      return kOtherTypes;
    if (given.call.bad_shape.number != 0) return kEmptyOrFaulty;
    if (given.obstacle != nullptr) return given.obstacle;
    if (is_automatic && given.call.is_small() && !given.call.is_gainful_batch())
      return "the product is small";
    return nullptr;
  }

  Answer answer_to(const Vendor& vendor, const VendorCall& given) {
    const auto passed = [](std::string_view reason) {
      return Answer(Answer::Kind::kDeclined, reason);
    };
    const char* reason = reason_to_pass(vendor, given);
    if (reason != nullptr && !is_tracing_) return passed(reason);
    Call call = given.call;
    Product& product = call.product;
    const auto& [a_and_b, c, scalars, own_arithmetic] = given.types;
    if (!a_and_b || !c || !a_and_b->goes_with_c_of(*c)) return passed(kOtherTypes);
    product.c.type = *c;
    product.sum = c->sum();
    // A call with a bad shape has no sizes.
    if (given.handle == nullptr || given.alpha == nullptr || given.beta == nullptr ||
        std::min({product.m, product.n, product.k, product.batch_count}) <= 0)
      return passed(kEmptyOrFaulty);

    const HandleState state =
        given.state ? *given.state : vendor.state_of(given.handle, given.caller);
    const Arithmetic arithmetic = std::max(state.arithmetic, own_arithmetic);
    using enum Switches::Setting;
    const auto [emulation, tf32] = vendor.switches_for(product.sum.part());
    const bool allows_tf32 = a_and_b->part() == kF32 && tf32 != kOff &&
                             (arithmetic == Arithmetic::kTf32Allowed || tf32 == kOn);
    call.stream = state.stream;
    const bool has_scalars = state.has_scalars_on_host && scalars == product.sum;
    if (has_scalars) call.read_scalars(given.alpha, given.beta);
    if (is_tracing_)
      with_trace([&](CallTrace& trace) { trace.add(call, {has_scalars, allows_tf32}); });

    if (reason != nullptr) return passed(reason);
    if (!has_scalars) return passed("alpha and beta are on the device");
    if (allows_tf32 || arithmetic == Arithmetic::kSpecial || emulation == kOn)
      return passed("the program has chosen its arithmetic");
    if (given.has_separate_c && product.reads_c())
      return passed("it adds one matrix and writes another");
    if (bad_argument(call).number != 0 || call.only_scales_c()) return passed(kEmptyOrFaulty);
    const LoadedBackend& loaded = backend_for(vendor);
    if (loaded.backend == nullptr) return passed(loaded.obstacle);
    Policy policy = policy_;
    policy.is_native = policy.is_native || emulation == kOff;
    const Answer answer = loaded.backend->multiply(call, policy);
    // At beta 0 the old C does not count, so the vendor's library can still put things right.
    return answer.kind == Answer::Kind::kLaunchFailed && !product.reads_c() ? passed(answer.text)
                                                                            : answer;
  }

  const LoadedBackend& backend_for(const Vendor& vendor) {
    const std::scoped_lock lock(mutex_);
    const auto [place, is_new] = backends_.try_emplace(&vendor);
    if (is_new) place->second = load_backend(vendor.backend);
    if (is_new && place->second.backend == nullptr)
      warn(place->second.obstacle + "; every call is passed on");
    return place->second;
  }

  // A trace that fails is given up, and the program goes on.
  template <class Use>
  void with_trace(Use use) {
    const QuietArithmetic quiet;
    const std::scoped_lock lock(mutex_);
    try {
      if (trace_) use(*trace_);
    } catch (const std::exception& error) {
      warn(std::string("there will be no trace: ") + error.what());
      trace_.reset();
    }
  }

  Policy policy_;
  bool is_off_ = true, is_verbose_ = false, is_tracing_ = false;

  std::mutex mutex_;  // for the rest
  std::optional<CallTrace> trace_;
  std::map<const Vendor*, LoadedBackend> backends_;
  std::map<std::string, std::int64_t> tallies_;
};

// This runs after the program's exit handlers, which may multiply too.
[[gnu::destructor]] void finish_at_exit() {
  if (Preload* preload = Preload::made) preload->finish();
}

}  // namespace

void prepare_for(const Vendor& vendor) noexcept try {
  Preload::get().prepare_for(vendor);
} catch (const std::exception&) {
  return;  // the first call tries again
}

Interest interest_in_calls() { return Preload::get().interest(); }

void release_idle_workspace() noexcept {
  if (Preload* preload = Preload::made) preload->release_idle_workspace();
}

std::optional<int> try_to_take(const Vendor& vendor, const VendorCall& given) noexcept try {
  return Preload::get().handle(vendor, given);
} catch (const std::exception&) {
  return {};
}

int report_missing(const char* library, const char* name, int status) noexcept {
  std::fprintf(stderr, "gemmlab: no loaded %sso has the function %s\n", library, name);
  return status;
}

}  // namespace gemmlab::blas
