// How each platform's profiler is called, and what to say when it goes wrong.
#pragma once

#include <optional>

#include "backends/traits.hpp"
#include "support/process.hpp"

namespace gemmlab {

// "rocprofv3" for AMD, and "ncu" for NVIDIA.
std::string profiler_name(GpuMaker maker);
std::optional<fs::path> find_profiler(GpuMaker maker, const fs::path& compiler);
std::string how_to_install_profiler(GpuMaker maker);

struct ProfileJob {
  GpuMaker maker = GpuMaker::kNone;
  std::string arch, profiler;
  std::string variant, kernel_regex;  // the regex may be empty, for the variant's name
  int timed_launch = 1;               // counted from 1
  fs::path folder;
  Strings extra_arguments;
  Strings program;  // with its launcher in front
};

Strings profiler_command(const ProfileJob& job);

// Returns the trace files that the finished profiler left in the job's folder. Throws InputError,
// with the known remedy, when there is none.
Strings collect_traces(const ProfileJob& job, const Finished& finished);

}  // namespace gemmlab
