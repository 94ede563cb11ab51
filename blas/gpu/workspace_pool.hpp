// The workspaces of all devices. Each call takes its own in the order of its stream, so no stream
// waits for another and the host waits for none. The driver takes idle memory back when the program
// needs it. So that other processes and a count of free memory see it too, a thread returns it once
// the calls have paused.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <map>
#include <mutex>
#include <thread>

#include "platform.hpp"

namespace gemmlab::blas {

class WorkspacePool {
 public:
  static WorkspacePool& get() {
    static WorkspacePool pool;
    return pool;
  }

  // Null if memory is short. StreamOrderedPool::give_back returns it.
  char* take(std::size_t bytes, hipStream_t stream) {
    int device = 0;
    check(hipGetDevice(&device), "hipGetDevice");
    const std::scoped_lock lock(mutex_);
    if (!pools_.contains(device) && !StreamOrderedPool::is_supported()) return nullptr;
    StreamOrderedPool& pool = pools_.try_emplace(device, device).first->second;
    // A request that fails takes a millisecond, so after one it pays to look first.
    if (was_short_ && bytes > free_bytes() + pool.held_bytes()) return nullptr;
    void* memory = nullptr;
    const bool is_taken = pool.take(memory, bytes, stream) == hipSuccess;
    was_short_ = was_short_ || !is_taken;
    if (!is_taken) static_cast<void>(hipGetLastError());
    last_use_ = Clock::now();
    if (!is_tended_) start_tending();
    return is_taken ? static_cast<char*>(memory) : nullptr;
  }

  void return_idle_memory() {
    const std::scoped_lock lock(mutex_);
    trim_all();
  }

 private:
  using Clock = std::chrono::steady_clock;
  // Emptying and filling the largest workspace then costs a program under 2% of its time.
  static constexpr std::chrono::milliseconds kPause{500};

  // The thread must not be inside the driver while that shuts down. A forked child has no such
  // thread, and may have a copy of the lock that is held.
  WorkspacePool() {
    on_exit(
        [](int /*status*/, void* /*nothing*/) {
          if (getpid() != get().process_) return;
          const std::scoped_lock lock(get().mutex_);
          get().is_exiting_ = true;
        },
        nullptr);
  }

  static std::size_t free_bytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    check(hipMemGetInfo(&free, &total), "hipMemGetInfo");
    return free;
  }

  // Returns whether any memory is still held.
  bool trim_all() {
    const RelaxedCapture relaxed;
    bool holds_some = false;
    for (auto& [device, pool] : pools_) holds_some = pool.trim() || holds_some;
    return holds_some;
  }

  void start_tending() {
    // The thread inherits this mask, and so takes no signal that is meant for the program.
    sigset_t all;
    sigset_t callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    try {
      std::thread([this] { tend(); }).detach();
      is_tended_ = true;
    } catch (const std::system_error&) {
      is_tended_ = false;  // the next call tries again
    }
    pthread_sigmask(SIG_SETMASK, &callers, nullptr);
  }

  void tend() {
    std::unique_lock lock(mutex_);
    while (!is_exiting_) {
      if (Clock::now() >= last_use_ + kPause) {
        if (!trim_all()) break;
        last_use_ = Clock::now();  // products are still running
      }
      const Clock::time_point next = last_use_ + kPause;
      lock.unlock();
      std::this_thread::sleep_until(next);
      lock.lock();
    }
    is_tended_ = was_short_ = false;
  }

  const pid_t process_ = getpid();
  std::mutex mutex_;  // for the rest
  std::map<int, StreamOrderedPool> pools_;
  Clock::time_point last_use_;
  bool is_tended_ = false, is_exiting_ = false, was_short_ = false;
};

}  // namespace gemmlab::blas
