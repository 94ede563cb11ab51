#include <spdlog/spdlog.h>

#include <algorithm>

#include "profile/readers.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

std::vector<Trace> read_trace_file(const fs::path& file) {
  CsvSheet sheet(file);
  if (!sheet.next()) throw InputError("{}: the file is empty", file.string());
  const std::string first = lowercase(trimmed(sheet.text(0)));
  const bool is_ncu = contains(
      Strings{"file path", "file name", "kernel name", "function name", "address", "line no"},
      first);
  std::vector<Trace> traces = is_ncu ? read_ncu_source(sheet) : read_thread_trace(sheet);
  std::erase_if(traces, [](const Trace& trace) { return trace.instructions.empty(); });
  return traces;
}

}  // namespace

bool is_toolchain_header(const std::string& file) {
  const std::string path = fs::path(file).lexically_normal();
  const auto has = [&](const char* part) { return contains(path, part); };
  return path.starts_with("/usr/include/") || (path.starts_with("/opt/rocm") && has("/include/")) ||
         has("include/hip/") || has("/lib/clang/") || has("/include/c++/") ||
         has("-linux/include/") || has("/cuda/include/") || has("/gemmlab/compat/");
}

std::vector<fs::path> trace_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code unreadable;
  for (const fs::path& file : fs::recursive_directory_iterator(
           folder, fs::directory_options::skip_permission_denied, unreadable)) {
    const std::string name = lowercase(file.filename().string());
    if (matches_glob(name, "stats_*.csv") || matches_glob(name, "ncu*.csv")) files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

std::vector<Trace> read_traces(const Strings& paths) {
  std::vector<Trace> traces;
  Strings empty;
  for (const std::string& path : paths) {
    const std::vector<fs::path> files =
        fs::is_directory(path) ? trace_files_in(path) : std::vector<fs::path>{path};
    if (files.empty())
      throw InputError("{} holds no stats_*.csv from rocprofv3 and no ncu*.csv", path);
    for (const fs::path& file : files) {
      const std::vector<Trace> found = read_trace_file(file);
      if (found.empty()) empty.push_back(file);
      traces.insert(traces.end(), found.begin(), found.end());
    }
  }
  const std::string complaint =
      fmt::format("the trace in {} is empty: {}", joined(empty), kEmptyTraceRemedy);
  if (traces.empty()) throw InputError("{}", complaint);
  if (!empty.empty()) spdlog::warn("{}", complaint);
  return traces;
}

}  // namespace gemmlab
