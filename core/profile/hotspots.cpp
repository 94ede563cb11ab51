#include "profile/hotspots.hpp"

#include <algorithm>

#include "profile/readers.hpp"

namespace gemmlab {
namespace {

SourcePlace place_of(const TracedInstruction& instruction, bool outermost) {
  const std::vector<SourcePlace>& frames = instruction.frames;
  if (frames.empty()) return {};
  const auto own = std::ranges::find_if(
      frames, [](const SourcePlace& frame) { return !is_toolchain_header(frame.file); });
  return outermost || own == frames.end() ? frames.back() : *own;
}

// rocprofv3's copy is the file as it was traced, and travels with the trace. So it comes first.
fs::path find_source(const Trace& trace, const std::string& file) {
  const std::string name = fs::path(file).filename();
  const std::string stem = trace.file.stem();
  const fs::path folder = trace.file.parent_path();
  std::vector<fs::path> copies;
  std::error_code missing;
  for (const fs::path& copy : fs::directory_iterator(
           folder / stem.substr(std::min(stem.size(), std::string("stats_").size())), missing)) {
    const std::string copy_name = copy.filename();
    if (copy_name.starts_with("source_") && copy_name.substr(copy_name.find('_', 7) + 1) == name)
      copies.push_back(copy);
  }
  if (copies.size() == 1) return copies.front();
  for (const fs::path& candidate : {folder / file, fs::path(file), folder / name}) {
    if (fs::is_regular_file(candidate, missing)) return candidate;
  }
  return {};
}

}  // namespace

void Hotspots::put_hottest_first() {
  std::ranges::stable_sort(lines, std::greater{},
                           [](const HotLine& line) { return line.cost.latency; });
}

const char* main_cause(const Cost& cost) {
  return cost.latency == 0 ? ""
                           : kActivityNames.at(std::ranges::max_element(cost.by_activity) -
                                               cost.by_activity.begin());
}

Hotspots hotspots_of(const Trace& trace, bool outermost) {
  Hotspots found{trace.label, trace.file, trace.unit, trace.instructions.size()};
  std::map<SourcePlace, Cost> by_line;
  for (const TracedInstruction& instruction : trace.instructions) {
    found.totals += instruction.cost;
    by_line[place_of(instruction, outermost)] += instruction.cost;
    // Each wave ends once, so this counts the waves. A barrier would not do, as MI300 counts two
    // hits for it.
    if (instruction.text == "s_endpgm") found.waves += instruction.cost.hitcount;
  }
  SourceLines files;
  for (const auto& [place, cost] : by_line) {
    const std::string path = place.file.empty() ? "" : find_source(trace, place.file).string();
    if (!files.of(path).empty()) found.sources.try_emplace(place.file, files.of(path));
    found.lines.push_back(
        {place, trace.texts.contains(place) ? trace.texts.at(place) : files.at({path, place.line}),
         cost});
  }
  found.put_hottest_first();
  return found;
}

}  // namespace gemmlab
