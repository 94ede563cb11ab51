// Traces summed by source line, and their three presentations.
#pragma once

#include "profile/trace.hpp"
#include "support/json.hpp"

namespace gemmlab {

struct HotLine {
  SourcePlace place;
  std::string text;
  Cost cost;
};

struct Hotspots {
  std::string label;
  fs::path file;
  Unit unit = Unit::kCycles;
  std::size_t instructions = 0;
  std::uint64_t waves = 0;
  Cost totals = {};
  std::vector<HotLine> lines = {};              // hottest first
  std::map<std::string, Strings> sources = {};  // whole files, where they were found

  [[nodiscard]] double share(std::uint64_t latency) const {
    return totals.latency == 0 ? 0
                               : static_cast<double>(latency) / static_cast<double>(totals.latency);
  }
  [[nodiscard]] const char* unit_name() const {
    return std::array{"cycles", "samples", "counts"}.at(static_cast<std::size_t>(unit));
  }
  [[nodiscard]] bool has_counts() const { return unit == Unit::kCounts; }
  void put_hottest_first();
};

// An instruction counts for its innermost frame outside the toolchain's headers, or its outermost.
Hotspots hotspots_of(const Trace& trace, bool outermost);
const char* main_cause(const Cost& cost);

std::string hotspots_text(const std::vector<Hotspots>& all, std::size_t top);
Json hotspots_json(const std::vector<Hotspots>& all);
std::string hotspots_html(const std::vector<Hotspots>& all);

}  // namespace gemmlab
