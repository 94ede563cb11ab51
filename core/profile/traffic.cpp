#include "profile/traffic.hpp"

#include <spdlog/fmt/fmt.h>

namespace gemmlab {

Trace trace_of(const AccessReport& report, std::string label) {
  Trace trace{std::move(label), {}, Unit::kCounts};
  for (const auto& [site, traffic] : report.traffic) {
    TracedInstruction& access = trace.instructions.emplace_back();
    for (const CodeSite::Line& line : site.lines) access.frames.push_back({line.file, line.line});
    access.cost = {.latency = traffic.global.cost + traffic.shared.cost, .traffic = traffic};
  }
  return trace;
}

Strings traffic_cells(const Traffic& traffic) {
  Strings cells;
  for (const Requests& requests : {traffic.global, traffic.shared}) {
    for (const std::uint64_t number : {requests.count, requests.cost})
      cells.push_back(number == 0 ? "" : std::to_string(number));
  }
  return cells;
}

Json traffic_json(const Traffic& traffic) {
  return {{"global_requests", traffic.global.count},
          {"global_sectors", traffic.global.cost},
          {"shared_requests", traffic.shared.count},
          {"shared_cycles", traffic.shared.cost},
          {"least_global_sectors", traffic.global.least_cost},
          {"least_shared_cycles", traffic.shared.least_cost}};
}

Strings advice_on(const Traffic& traffic) {
  // Up to one cache line a request is as good as a wave usually gets.
  constexpr std::uint64_t kSectorsOfLine = 4;
  Strings advice;
  const Requests& shared = traffic.shared;
  if (shared.worst_factor > 1)
    advice.push_back(fmt::format(
        "{}-way bank conflict: the lanes' stride is {:g} words. Pad the rows, or let neighbouring "
        "lanes use neighbouring words.",
        shared.worst_factor, static_cast<double>(std::abs(shared.worst_stride)) / 4));
  const Requests& global = traffic.global;
  if (global.cost >= 2 * global.least_cost && global.cost > kSectorsOfLine * global.count) {
    const auto each = [&](std::uint64_t sectors) {
      return static_cast<double>(sectors) / static_cast<double>(global.count);
    };
    advice.push_back(fmt::format(
        "Uncoalesced: {:.3g} sectors a request where {:.3g} would do, as the lanes' stride is {} "
        "bytes. Let neighbouring lanes use neighbouring addresses.",
        each(global.cost), each(global.least_cost), std::abs(global.worst_stride)));
  }
  return advice;
}

}  // namespace gemmlab
