#include "support/machine.hpp"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <thread>

namespace gemmlab {
namespace {

// What follows `key` on the first line that starts with it.
std::string line_value(const std::filesystem::path& file, const std::string& key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(key)) continue;
    return line.substr(std::min(line.size(), line.find_first_not_of(" \t:", key.size())));
  }
  return {};
}

std::uint64_t number_in(const std::string& text) {
  return std::strtoull(text.c_str(), nullptr, 10);
}

// Slurm and containers limit memory this way, and the kernel kills a process that passes it.
std::uint64_t control_group_room() {
  std::uint64_t room = std::numeric_limits<std::uint64_t>::max();
  const std::filesystem::path root = "/sys/fs/cgroup";
  std::filesystem::path group =
      std::filesystem::path(line_value("/proc/self/cgroup", "0::")).relative_path();
  while (true) {
    if (const std::uint64_t limit = number_in(line_value(root / group / "memory.max", ""))) {
      const std::uint64_t used = number_in(line_value(root / group / "memory.stat", "anon "));
      room = std::min(room, limit - std::min(limit, used));
    }
    if (group.empty()) return room;
    group = group.parent_path();
  }
}

}  // namespace

std::size_t usable_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

std::uint64_t total_host_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

std::uint64_t free_host_bytes() {
  const std::uint64_t available = number_in(line_value("/proc/meminfo", "MemAvailable")) * 1024;
  return std::min(available != 0 ? available : total_host_bytes(), control_group_room());
}

std::size_t last_level_cache_bytes() {
  constexpr long kWhenUnreported = 64L << 20;
  const long reported = sysconf(_SC_LEVEL3_CACHE_SIZE);
  return reported > 0 ? reported : kWhenUnreported;
}

std::string processor_name() {
  const std::string name = line_value("/proc/cpuinfo", "model name");
  if (!name.empty() && name != "unknown") return name.substr(0, name.find_last_not_of(' ') + 1);
  return processor_arch() + " CPU";
}

std::string processor_arch() {
  utsname system{};
  uname(&system);
  return system.machine;
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace gemmlab
