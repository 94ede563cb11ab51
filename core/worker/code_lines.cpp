#include "worker/code_lines.hpp"

#include <spdlog/fmt/fmt.h>

#include "support/process.hpp"

namespace gemmlab {

bool CodeLines::is_own(const CodeSite::Line& line) const {
  const std::string& file = line.file;
  const bool is_a_librarys = file.starts_with(headers_) || contains(file, "/include/c++/") ||
                             file.starts_with("/usr/include/") || file.starts_with("/usr/lib/");
  std::error_code unreadable;
  return !is_a_librarys && line.line > 0 && fs::is_regular_file(file, unreadable);
}

void CodeLines::look_up(const std::string& module, const std::vector<CodeSite*>& sites,
                        Frames& known) const {
  Strings offsets;
  for (const CodeSite* site : sites) {
    for (const std::uint64_t offset : site->offsets) {
      if (known.try_emplace(offset).second) offsets.push_back(fmt::format("{:#x}", offset));
    }
  }
  if (offsets.empty() || !find_program("addr2line")) return;
  offsets.insert(offsets.begin(), {"addr2line", "--addresses", "--functions", "--demangle",
                                   "--inlines", "--exe", module});
  // After each address come two lines for each frame: its function, and its place.
  const Strings lines = split(run_program(offsets).out, '\n');
  std::uint64_t offset = 0;
  for (std::size_t at = 0; at + 1 < lines.size(); ++at) {
    if (lines[at].starts_with("0x")) {
      offset = std::stoull(lines[at], nullptr, 16);
      continue;
    }
    const bool is_lambda = contains(lines[at], "operator()");
    const std::string& place = lines[++at];
    const std::size_t colon = place.rfind(':');
    const CodeSite::Line line{place.substr(0, colon), std::atoi(place.c_str() + (colon + 1))};
    if (is_own(line)) known[offset].push_back({line, is_lambda});
  }
}

void CodeLines::fill_in(const std::string& module, const std::vector<CodeSite*>& sites) {
  Frames& known = of_modules_[module];
  look_up(module, sites, known);
  for (CodeSite* site : sites) {
    std::vector<Frame> frames;
    for (const std::uint64_t offset : site->offsets)
      std::ranges::copy(known[offset], std::back_inserter(frames));
    // A launch on the cpu backend calls its kernel from a lambda.
    if (frames.size() > 1 && frames.back().is_lambda) frames.pop_back();
    for (const Frame& frame : frames) site->lines.push_back(frame.line);
  }
}

void CodeLines::fill_in(const std::string& module, AccessReport& report) {
  std::vector<CodeSite*> sites;
  for (AccessFinding& finding : report.findings) {
    for (Actor& actor : finding.actors) sites.push_back(&actor.site);
  }
  for (SiteTraffic& counted : report.traffic) sites.push_back(&counted.site);
  fill_in(module, sites);
}

}  // namespace gemmlab
