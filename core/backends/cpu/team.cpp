// The threads that host kernels run on, and the counter that times them.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <gemmlab/host.hpp>
#include <thread>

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

// A thread sleeps between launches. If it spun, it would slow the next kernel that is timed.
class Member {
 public:
  explicit Member(int number) : number_(number) {
    std::thread([this] { serve(); }).detach();
  }

  void start(const std::function<void(int)>& work) {
    work_ = &work;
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
      busy_ = 0;
    }
  }

  int number_;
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

  const std::int64_t before = read_counter();
  for (std::size_t i = 0; i < others; ++i) members[i].start(work);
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
