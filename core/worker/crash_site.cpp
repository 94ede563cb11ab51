#include "worker/crash_site.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <spdlog/fmt/fmt.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

namespace gemmlab {
namespace {

constexpr std::array kFatalSignals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
constexpr int kMostFrames = 32;
// The sender, the handler and the signal's trampoline come before the instruction at fault.
constexpr int kAtFault = 3;

int crash_channel = -1;
std::atomic<const char*> watched_module = nullptr;
std::array<struct sigaction, NSIG> earlier_actions;

// It allocates nothing, as the heap may be what is broken.
[[gnu::noinline]] void send_crash_site(const char* module, int depth) {
  std::array<void*, kMostFrames> frames{};
  std::array<char, 1024> line{};
  char* end = fmt::format_to(line.data(), "{{\"crashed_at\":[");
  const int count = backtrace(frames.data(), depth);
  for (int frame = kAtFault; frame < count; ++frame) {
    Dl_info found{};
    if (dladdr(frames[frame], &found) == 0 || std::strcmp(found.dli_fname, module) != 0) continue;
    // The others are return addresses, which lie just past their calls.
    const auto offset = static_cast<char*>(frames[frame]) - static_cast<char*>(found.dli_fbase) -
                        (frame == kAtFault ? 0 : 1);
    end = fmt::format_to(end, "{}{}", end[-1] == '[' ? "" : ",", offset);
  }
  end = fmt::format_to(end, "]}}\n");
  [[maybe_unused]] const ssize_t written = write(crash_channel, line.data(), end - line.data());
}

void on_fatal_signal(int signal) {
  static std::atomic_flag is_reporting;
  // Several threads may fault at once, and a later one must not end the process before the report.
  if (is_reporting.test_and_set()) sleep(2);
  if (const char* module = watched_module.exchange(nullptr)) {
    // The faulting instruction is sent first, because walking a damaged stack may crash.
    send_crash_site(module, kAtFault + 1);
    send_crash_site(module, kMostFrames);
  }
  sigaction(signal, &earlier_actions.at(signal), nullptr);
  raise(signal);
}

}  // namespace

void report_crashes_on(int channel) {
  crash_channel = channel;
  void* frame = nullptr;
  backtrace(&frame, 1);  // the first call loads a library
  struct sigaction action{};
  action.sa_handler = on_fatal_signal;
  for (const int signal : kFatalSignals) sigaction(signal, &action, &earlier_actions.at(signal));
}

void watch_module(const char* path) { watched_module = path; }

}  // namespace gemmlab
