// The threads that host kernels run on, and the counter that times them.
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <deque>
#include <gemmlab/host.hpp>
#include <thread>
#include <utility>

#include "support/machine.hpp"

namespace gemmlab::host {
namespace {

#if defined(__x86_64__)
constexpr const char* kCounter = "tsc";
std::int64_t read_counter() {
  __builtin_ia32_lfence();  // or it may be read before the kernel's last instructions end
  return static_cast<std::int64_t>(__builtin_ia32_rdtsc());
}
#elif defined(__aarch64__)
constexpr const char* kCounter = "cntvct_el0";
std::int64_t read_counter() {
  std::int64_t ticks = 0;
  asm volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks)::"memory");
  return ticks;
}
#else
constexpr const char* kCounter = "steady_clock_ns";
std::int64_t read_counter() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}
#endif

class Member {
 public:
  explicit Member(int number) : number_(number) {
    std::thread thread([this] { serve(); });
    handle_ = thread.native_handle();
    thread.detach();
  }

  // When the other cores look busy, as with a library's idle threads spinning on them, the
  // scheduler wakes a thread on its waker's core, and the two then take turns there.
  void keep_off(int core) {
    cpu_set_t cores;
    if (core < 0 || std::exchange(kept_off_, core) == core ||
        sched_getaffinity(0, sizeof cores, &cores) != 0)
      return;
    CPU_CLR(core, &cores);
    if (CPU_COUNT(&cores) > 0) pthread_setaffinity_np(handle_, sizeof cores, &cores);
  }

  void start(const std::function<void(int)>& work, bool stays_awake) {
    work_ = &work;
    stays_awake_ = stays_awake;
    busy_ = 1;
    busy_.notify_all();
  }

  // Returns its cycles inside the work.
  std::int64_t join() {
    while (busy_ != 0) std::this_thread::yield();
    return cycles_;
  }
  std::exception_ptr take_failure() { return std::exchange(failure_, nullptr); }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::duration kAwake = std::chrono::milliseconds(20);

  [[noreturn]] void serve() {
    while (true) {
      busy_.wait(0);
      const std::int64_t start = read_counter();
      try {
        (*work_)(number_);
      } catch (...) {
        failure_ = std::current_exception();
      }
      cycles_ = read_counter() - start;
      std::fesetenv(FE_DFL_ENV);  // for the next kernel
      const auto sleeps_at = Clock::now() + (stays_awake_ ? kAwake : Clock::duration{});
      busy_ = 0;
      while (busy_ == 0 && Clock::now() < sleeps_at) std::this_thread::yield();
    }
  }

  int number_;
  pthread_t handle_{};
  int kept_off_ = -1;
  bool stays_awake_ = false;
  std::atomic<int> busy_ = 0;
  const std::function<void(int)>* work_ = nullptr;
  std::int64_t cycles_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

Cycles run_team(int threads, const std::function<void(int)>& work) {
  static auto& members = *new std::deque<Member>;  // never destroyed, as their threads never end
  const auto others = static_cast<std::size_t>(threads - 1);
  while (members.size() < others) members.emplace_back(static_cast<int>(members.size()) + 1);

  // Like OpenBLAS's, the threads stay awake for a while, since waking them can take longer than a
  // small product. They sleep at once if staying awake would take cores from the next timed kernel.
  static const std::size_t cores = usable_cores();
  const bool cores_to_spare = 2 * static_cast<std::size_t>(threads) <= cores;

  // With more threads than cores, some must share the caller's.
  for (std::size_t i = 0; i < others && i + 1 < cores; ++i) members[i].keep_off(sched_getcpu());

  const std::int64_t before = read_counter();
  for (std::size_t i = 0; i < others; ++i) members[i].start(work, cores_to_spare);
  std::exception_ptr failure;
  const std::int64_t start = read_counter();
  try {
    work(0);
  } catch (...) {
    failure = std::current_exception();
  }
  std::int64_t slowest = read_counter() - start;
  for (std::size_t i = 0; i < others; ++i) {
    slowest = std::max(slowest, members[i].join());
    if (const std::exception_ptr other = members[i].take_failure()) failure = other;
  }
  const std::int64_t total = read_counter() - before;
  if (failure) std::rethrow_exception(failure);
  return {slowest, total, kCounter};
}

}  // namespace gemmlab::host
