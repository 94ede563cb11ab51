// What the cpu backend sees when it watches each memory access of a launch.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace gemmlab {

enum class Watching : std::uint8_t { kOff, kChecks, kChecksAndCounts };

// A place in a kernel, with the calls that led there. Both lists start with the innermost.
struct CodeSite {
  struct Line {
    std::string file;
    int line = 0;
    auto operator<=>(const Line&) const = default;
  };

  std::vector<std::uint64_t> offsets;  // in the module, from the backend
  std::vector<Line> lines = {};        // in the kernel's own files, from the runner

  [[nodiscard]] Line innermost() const { return lines.empty() ? Line() : lines.front(); }
};

enum class FindingKind : std::uint8_t {
  kRace,
  kOutOfBounds,
  kMisaligned,
  kUninitialised,
  kDivergentBarrier,
  kWrongMask,
  kLaunchBounds,
  kInputWritten,
  kLockstep,
  kDeadlock,
  kBarrierMisuse,
  kMissingFence
};

inline std::string name_of(FindingKind kind) {
  return std::array{"race",          "out_of_bounds",     "misaligned",
                    "uninitialised", "divergent_barrier", "wrong_mask",
                    "launch_bounds", "input_written",     "lockstep",
                    "deadlock",      "barrier_misuse",    "missing_fence"}[static_cast<int>(kind)];
}

enum class Severity : std::uint8_t {
  kError,
  kWarning,
  kNote  // shown only to explain a wrong result
};

inline std::string name_of(Severity severity) {
  return std::array{"error", "warning", "note"}[static_cast<int>(severity)];
}

// One thread's part in a finding.
struct Actor {
  std::string action;  // such as "reads it"
  std::array<unsigned, 3> thread = {}, block = {};
  CodeSite site = {};
};

struct AccessFinding {
  FindingKind kind = FindingKind::kRace;
  Severity severity = Severity::kError;
  std::string message = {};
  std::vector<Actor> actors = {};  // at least one
  std::string array = {};          // if it is about memory
  std::vector<std::int64_t> index = {};
  bool is_in_shared_memory = false, is_in_host_code = false;

  // Findings with equal keys are one mistake, made by other threads or at other times.
  [[nodiscard]] auto key() const {
    std::vector<CodeSite::Line> lines;
    for (const Actor& actor : actors) lines.push_back(actor.site.innermost());
    std::ranges::sort(lines);
    return std::pair(kind, lines);
  }
};

// The requests to one kind of memory. A request is one execution of one access by one wave. Its
// cost is in sectors for global memory, and in cycles for shared memory.
struct Requests {
  std::uint64_t count = 0, cost = 0;
  std::uint64_t least_cost = 0;  // for the same bytes, if they were laid out well
  // For the worst request: its cost divided by its least cost, and the bytes between two lanes.
  int worst_factor = 0;
  std::int64_t worst_stride = 0;

  Requests& operator+=(const Requests& other) {
    count += other.count;
    cost += other.cost;
    least_cost += other.least_cost;
    if (other.worst_factor > worst_factor) {
      worst_factor = other.worst_factor;
      worst_stride = other.worst_stride;
    }
    return *this;
  }
};

struct Traffic {
  Requests global, shared;

  Traffic& operator+=(const Traffic& other) {
    global += other.global;
    shared += other.shared;
    return *this;
  }
};

struct SiteTraffic {
  CodeSite site;
  Traffic traffic;
};

struct AccessReport {
  std::vector<AccessFinding> findings = {};
  std::vector<SiteTraffic> traffic = {};
  bool was_stopped = false;       // at a fault, so the traffic is not whole
  bool result_was_right = false;  // so only these findings make the case wrong
  std::string omission = {};      // why the launch could not be watched

  [[nodiscard]] bool has_errors() const {
    return std::ranges::count(findings, Severity::kError, &AccessFinding::severity) > 0;
  }
};

}  // namespace gemmlab
