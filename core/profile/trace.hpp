// Where one kernel spent its time, from either vendor's profiler, or what it asked of memory.
#pragma once

#include <array>
#include <cstdint>

#include "model/accesses.hpp"
#include "support/source_lines.hpp"

namespace gemmlab {

enum class Activity : std::uint8_t { kGlobalWait, kSharedWait, kBarrier, kMatrix, kVector, kOther };

inline constexpr std::array<const char*, 6> kActivityKeys{
    "global_memory_wait", "lds_wait", "barrier", "matrix_unit", "vector_alu", "other"};
inline constexpr std::array<const char*, 6> kActivityNames{
    "global memory wait", "LDS wait", "barrier", "matrix unit", "vector ALU", "other"};

enum class Unit : std::uint8_t {
  kCycles,   // from a thread trace
  kSamples,  // from ncu
  kCounts    // from the cpu backend
};

// `stall` is part of `latency`; `idle` is not. With counts, `latency` only ranks the lines.
struct Cost {
  std::uint64_t hitcount = 0, latency = 0, stall = 0, idle = 0;
  std::array<std::uint64_t, kActivityKeys.size()> by_activity{};  // these add up to `latency`
  Traffic traffic = {};

  std::uint64_t& of(Activity activity) {
    return by_activity.at(static_cast<std::size_t>(activity));
  }

  Cost& operator+=(const Cost& other) {
    hitcount += other.hitcount;
    latency += other.latency;
    stall += other.stall;
    idle += other.idle;
    traffic += other.traffic;
    for (std::size_t i = 0; i < by_activity.size(); ++i)
      by_activity.at(i) += other.by_activity.at(i);
    return *this;
  }
};

struct TracedInstruction {
  std::string text;
  std::vector<SourcePlace> frames;  // innermost first
  Cost cost;
};

struct Trace {
  std::string label;  // the kernel's name, unless the caller has a better one
  fs::path file;
  Unit unit = Unit::kCycles;
  std::vector<TracedInstruction> instructions = {};
  // Lines that the profiler's output carries itself.
  std::map<SourcePlace, std::string> texts = {};
};

// One for each kernel in the files, or in the folders' stats_*.csv and ncu*.csv. Throws InputError.
std::vector<Trace> read_traces(const Strings& paths);
std::vector<fs::path> trace_files_in(const fs::path& folder);

// What to do about a thread trace that holds no instruction.
inline constexpr const char* kEmptyTraceRemedy =
    "no wave ran on the traced compute unit. Use a larger size, so that more waves run, or give "
    "rocprofv3 "
    "--att-shader-engine-mask 0x11111111 or another --att-target-cu (`runner profile` passes them "
    "on with --profiler-arg)";

}  // namespace gemmlab
