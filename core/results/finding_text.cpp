#include "results/finding_text.hpp"

#include <spdlog/fmt/fmt.h>

#include "support/source_lines.hpp"

namespace gemmlab {
namespace {

// A file inside the current folder gets a relative path, and any other its whole path, so that an
// editor can open it.
std::string place_text(const CodeSite::Line& line) {
  if (line.file.empty()) return SourcePlace().brief();
  std::error_code unreadable;
  const fs::path near = fs::relative(line.file, unreadable);
  const bool is_inside = !near.empty() && *near.begin() != "..";
  return fmt::format("{}:{}", is_inside ? near.string() : line.file, line.line);
}

CodeSite::Line main_line(const AccessFinding& finding) {
  return finding.actors.front().site.innermost();
}

}  // namespace

std::string finding_summary(const AccessFinding& finding) {
  constexpr std::array kNouns{"a race",
                              "an access out of bounds",
                              "a misaligned access",
                              "a read of unwritten shared memory",
                              "a divergent barrier",
                              "a wrong mask",
                              "a block above its launch bounds",
                              "a write to an input",
                              "lanes that must move in step",
                              "a wait that can never end",
                              "a misused barrier",
                              "a missing proxy fence"};
  Strings places;
  for (const Actor& actor : finding.actors) {
    const CodeSite::Line line = actor.site.innermost();
    add_once(places, SourcePlace{line.file, line.line}.brief());
  }
  return fmt::format("{} at {}", kNouns.at(static_cast<int>(finding.kind)), listed(places));
}

std::string finding_text(const AccessFinding& finding) {
  constexpr std::size_t kLongestSource = 120;
  Strings lines{fmt::format("{}: {}: {}", place_text(main_line(finding)), name_of(finding.severity),
                            finding.message)};
  SourceLines files;
  for (const Actor& actor : finding.actors) {
    const CodeSite::Line line = actor.site.innermost();
    const std::string who = finding.is_in_host_code ? "the function"
                                                    : fmt::format("thread ({}) of block ({})",
                                                                  fmt::join(actor.thread, ","),
                                                                  fmt::join(actor.block, ","));
    lines.push_back(fmt::format("  {}: {} {}", place_text(line), who, actor.action));
    if (const std::string source = files.at({line.file, line.line}); !source.empty())
      lines.push_back("      " + cut_to(source, kLongestSource));
    for (std::size_t caller = 1; caller < actor.site.lines.size(); ++caller)
      lines.push_back("    called from " + place_text(actor.site.lines[caller]));
  }
  std::string text;
  for (const std::string& line : lines) text += printable(line) + "\n";
  return text;
}

Json finding_json(const AccessFinding& finding) {
  const auto place_json = [](const CodeSite::Line& line) {
    return Json{{"file", line.file}, {"line", line.line}};
  };
  Json json{{"kind", name_of(finding.kind)}, {"severity", name_of(finding.severity)}};
  json.update(place_json(main_line(finding)));
  json["message"] = finding.message;
  if (!finding.array.empty())
    json.update({{"memory", finding.is_in_shared_memory ? "shared" : "global"},
                 {"array", finding.array},
                 {"index", finding.index}});
  for (const Actor& actor : finding.actors) {
    Json entry = place_json(actor.site.innermost());
    entry.update({{"thread", actor.thread},
                  {"block", actor.block},
                  {"action", actor.action},
                  {"callers", Json::array()}});
    for (std::size_t caller = 1; caller < actor.site.lines.size(); ++caller)
      entry["callers"].push_back(place_json(actor.site.lines[caller]));
    json["threads"].push_back(std::move(entry));
  }
  return json;
}

}  // namespace gemmlab
