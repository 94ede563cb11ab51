#include "backends/cpu/watch/watch.hpp"

#include "backends/cpu/watch/host_watch.hpp"

namespace gemmlab::cpu {
namespace {

Array array_in(const Allocation& allocation, const std::vector<WatchedOperand>& operands) {
  const Span bytes = Span::of(allocation.memory, allocation.bytes);
  Array array{"workspace", Array::Kind::kGlobal, bytes, bytes,
              Span::of(allocation.fenced, allocation.fenced_bytes)};
  for (const WatchedOperand& operand : operands) {
    const Region& entries = operand.entries;
    // A read of the padding is in bounds, since BLAS gives each row a whole pitch.
    const std::size_t gap = operand.gap * operand.element_bytes;
    const std::size_t step = entries.rows * entries.pitch + gap;
    const Span own = Span::of(entries.start, operand.count * step - gap);
    if (!bytes.holds(own.begin)) continue;
    array.name = operand.name;
    if (operand.is_input) array.kind = Array::Kind::kInput;
    array.own = own;
    array.element_bytes = operand.element_bytes;
    array.inner_extents = {static_cast<std::int64_t>(entries.pitch / operand.element_bytes)};
    array.row_bytes = entries.width < entries.pitch ? entries.width : 0;
    array.is_transposed = operand.is_transposed;
    if (operand.count > 1)
      array.inner_extents.insert(array.inner_extents.begin(),
                                 static_cast<std::int64_t>(entries.rows));
    if (gap == 0) continue;
    // The rows of one matrix are not in step with those of the next, so each counts as one long
    // row.
    array.inner_extents = {static_cast<std::int64_t>(step / operand.element_bytes)};
    array.own.end += gap;
    array.row_bytes = step - gap;
    array.is_transposed = false;
  }
  return array;
}

}  // namespace

GridWatch::GridWatch(Watch& whole, const LaunchConfig& launch, std::size_t host_threads)
    : watch(whole), config(launch), globals(whole.module.globals()), turns(host_threads) {
  watch.findings.begin_launch(config);
  for (const Allocation& allocation : allocations())
    globals.push_back(array_in(allocation, watch.request.operands));
}

AccessReport watch_accesses(const WatchRequest& request, const std::function<void()>& launch) {
  Watch watch{request};
  std::vector<Array> arrays;
  for (const Allocation& allocation : allocations())
    arrays.push_back(array_in(allocation, request.operands));
  HostWatch on_host(watch, std::move(arrays));
  const std::shared_ptr<void> ends_watch(nullptr, [](void*) {
    Watch::current = nullptr;
    HostWatch::current = nullptr;
  });
  if (request.is_host_code) HostWatch::current = &on_host;
  Watch::current = &watch;
  launch();
  AccessReport report{.findings = watch.findings.all(), .was_stopped = watch.is_stopped};
  for (AccessFinding& finding : report.findings) finding.is_in_host_code = request.is_host_code;
  for (SiteId site = kNoSite; site < watch.sites.end(); ++site) {
    const Traffic& traffic = watch.sites[site].traffic;
    if (traffic.global.count + traffic.shared.count > 0)
      report.traffic.push_back({watch.findings.code_of(site), traffic});
  }
  return report;
}

}  // namespace gemmlab::cpu
