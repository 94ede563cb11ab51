#include "support/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "support/machine.hpp"

namespace gemmlab {

// Not OpenMP: its idle threads spin, and would compete with a host kernel that is being timed.
void parallel_for(std::size_t count, std::size_t item_cost,
                  const std::function<void(std::size_t, std::size_t)>& work) {
  constexpr std::size_t kCostWorthAThread = 500'000;
  static const std::size_t cores = std::min<std::size_t>(usable_cores(), 32);
  const std::size_t parts =
      std::max<std::size_t>(1, std::min({cores, count, count * item_cost / kCostWorthAThread}));
  std::vector<std::future<void>> others;
  for (std::size_t part = 1; part < parts; ++part) {
    // A part is deferred only if no thread can be made for it, as when memory is short.
    others.push_back(std::async(std::launch::async | std::launch::deferred, work,
                                count * part / parts, count * (part + 1) / parts));
  }
  work(0, count / parts);
  for (auto& other : others) other.get();
}

void parallel_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr std::size_t kCostOfEach = 1'000'000;
  std::atomic<std::size_t> next = 0;
  parallel_for(count, kCostOfEach, [&](std::size_t /*begin*/, std::size_t /*end*/) {
    for (std::size_t at = next++; at < count; at = next++) work(at);
  });
}

}  // namespace gemmlab
