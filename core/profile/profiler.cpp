#include "profile/profiler.hpp"

#include <spdlog/spdlog.h>

#include "profile/trace.hpp"
#include "support/errors.hpp"
#include "support/machine.hpp"

namespace gemmlab {
namespace {

std::string regex_for(const std::string& variant) {
  std::string regex;
  for (const char letter : variant.substr(0, variant.find('<'))) {
    if (contains("\\^$.|?*+()[]{}", {&letter, 1})) regex += '\\';
    regex += letter;
  }
  return regex;
}

struct Remedy {
  Strings signs;  // in the profiler's log
  std::string advice;
  bool spoils_trace = false;  // so it is worth saying even if there is one
};

Remedy remedy_for(const std::string& log) {
  const std::vector<Remedy> remedies{
      {{"trace-decoder", "decoder library"},
       "rocprofv3 lacks its decoder. Install rocprof-trace-decoder, which some ROCm releases leave "
       "out, and name the folder of librocprof-trace-decoder.so with "
       "--profiler-arg=--att-library-path=FOLDER"},
      {{"unrecognized arguments"},
       "this rocprofv3 does not know one of the options; thread traces (--att) need ROCm 7"},
      {{"invalid_shader_data", "agent not supported"},
       "this ROCm's aqlprofile is too old for the GPU; use ROCm 7"},
      {{"buffer full", "data lost"},
       "the trace buffer overflowed; use a smaller size, or "
       "--profiler-arg=--att-buffer-size=0x40000000",
       true},
      {{"err_nvgpuctrperm"},
       "the driver keeps its counters for root; ask the administrator to set "
       "NVreg_RestrictProfilingToAdminUsers=0"},
      {{"no kernels were profiled"},
       "ncu saw no timed launch; gemmlab must be built with the toolkit's NVTX headers"}};
  for (const Remedy& remedy : remedies) {
    for (const std::string& sign : remedy.signs) {
      if (contains(lowercase(log), sign)) return remedy;
    }
  }
  return {};
}

// If an option is given twice, rocprofv3 takes the last and ncu refuses it. So ours is left out
// where the user gives the same one.
bool is_overridden(const std::string& option, const Strings& extra) {
  return std::ranges::any_of(extra, [&](const std::string& word) {
    const bool own_counters = word.starts_with("--att-perfcounter") ||
                              word.starts_with("--pmc");  // these exclude --att-activity
    return word.substr(0, word.find('=')) == option || (option == "--att-activity" && own_counters);
  });
}

}  // namespace

std::string profiler_name(GpuMaker maker) { return maker == GpuMaker::kAmd ? "rocprofv3" : "ncu"; }

std::optional<fs::path> find_profiler(GpuMaker maker, const fs::path& compiler) {
  const std::string rocm = environment("ROCM_PATH");
  return find_program(profiler_name(maker), {compiler.parent_path(),
                                             fs::path(rocm.empty() ? "/opt/rocm" : rocm) / "bin"});
}

std::string how_to_install_profiler(GpuMaker maker) {
  return maker == GpuMaker::kAmd ? "rocprofv3 was not found. It comes with ROCm 7 (package "
                                   "rocprofiler-sdk): try `module load rocm`, or set ROCM_PATH"
                                 : "ncu was not found. It comes with the CUDA toolkit (package "
                                   "cuda-nsight-compute): try `module load cuda`";
}

Strings profiler_command(const ProfileJob& job) {
  Strings words{job.profiler};
  const auto add = [&](const std::string& option, const std::string& value) {
    if (!is_overridden(option, job.extra_arguments)) words.insert(words.end(), {option, value});
  };
  if (job.maker == GpuMaker::kAmd) {
    words.emplace_back("--att");
    if (job.arch.starts_with("gfx9")) add("--att-activity", "8");
    // rocprofv3 takes each letter of this variable for a folder, and so would search all of /.
    if (const std::string folders = environment("ROCPROF_ATT_LIBRARY_PATH");
        !folders.empty() && !is_overridden("--att-library-path", job.extra_arguments)) {
      words.emplace_back("--att-library-path");
      std::ranges::remove_copy(split(folders, ':'), std::back_inserter(words), "");
    }
    words.insert(words.end(), {"-d", job.folder});
    add("--kernel-include-regex",
        job.kernel_regex.empty() ? regex_for(job.variant) : job.kernel_regex);
    add("--kernel-iteration-range", std::to_string(job.timed_launch));
  } else {
    add("--clock-control", "none");
    add("--cache-control", "none");
    add("--target-processes", "all");
    add("--import-source", "yes");
    words.insert(words.end(), {"--nvtx", "--nvtx-include", "timed/", "--section", "SourceCounters",
                               "--section", "WarpStateStats", "--section", "SpeedOfLight",
                               "--export", replaced(job.folder / "report", "%", "%%")});
  }
  words.insert(words.end(), job.extra_arguments.begin(), job.extra_arguments.end());
  if (job.maker == GpuMaker::kAmd) words.emplace_back("--");
  words.insert(words.end(), job.program.begin(), job.program.end());
  return words;
}

Strings collect_traces(const ProfileJob& job, const Finished& finished) {
  const std::string log = finished.out + finished.err;
  replace_file(job.folder / "profiler.log", log);
  if (const fs::path report = job.folder / "report.ncu-rep"; fs::exists(report)) {
    replace_file(job.folder / "ncu_source.csv",
                 output_of({job.profiler, "--import", report, "--page", "source", "--print-source",
                            "cuda,sass", "--csv"}));
  }
  // The files decide, not the exit status: rocprofv3 can fail after it has decoded the trace.
  const std::vector<fs::path> files = trace_files_in(job.folder);
  const Remedy remedy = remedy_for(log);
  if (files.empty()) {
    const std::string fallback = finished.exit_code == 0 && job.maker == GpuMaker::kAmd
                                     ? kEmptyTraceRemedy
                                     : "see its last words below";
    throw InputError("{} left no trace of {} (exit status {}): {}\n{}", profiler_name(job.maker),
                     job.variant, finished.exit_code,
                     remedy.advice.empty() ? fallback : remedy.advice,
                     trimmed(log.substr(log.size() - std::min<std::size_t>(log.size(), 1500))));
  }
  if (remedy.spoils_trace) spdlog::warn("{}", remedy.advice);
  return {files.begin(), files.end()};
}

}  // namespace gemmlab
