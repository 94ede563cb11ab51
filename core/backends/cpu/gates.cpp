#include "backends/cpu/grid.hpp"

namespace gemmlab::cpu {

void Gate::settle(BlockRunner& block) {
  block.cluster().idle_laps = 0;
  if (pending != 0 || bytes != 0) return;
  ++phase;
  pending = expected;
  passed = gathered;
}

void Gate::arrive(BlockRunner& block, int count) {
  if (count > pending)
    block.fault(FindingKind::kBarrierMisuse, "too many arrivals at " + state_text());
  if (block.watch() != nullptr) block.watch()->order().release_into(gathered);
  pending -= count;
  settle(block);
}

void Gate::add_bytes(BlockRunner& block, std::int64_t more) {
  bytes += more;
  settle(block);
}

void Gate::pass(BlockRunner& block) const {
  if (block.watch() == nullptr) return;
  block.watch()->order().learn(passed);
  block.watch()->order().learn(Completion{completion(block).stream, phase});
}

void Gate::wait_past(BlockRunner& block, Time its_phase) const {
  while (phase == its_phase) block.yield_at(*this);
  pass(block);
}

Completion Gate::completion(BlockRunner& block) const {
  return {block.cluster().gates.stream_of(this), phase + 1};
}

std::string Gate::state_text() const {
  std::string text = name + ", whose phase " + std::to_string(phase) + " has had " +
                     std::to_string(expected - pending) + " of its " + std::to_string(expected) +
                     " arrivals";
  if (bytes > 0) text += ", and " + std::to_string(bytes) + " bytes fewer than were announced";
  if (bytes < 0) text += ", and " + std::to_string(-bytes) + " bytes more than were announced";
  return text;
}

Gate& Gates::mbarrier(BlockRunner& block, Address address) {
  if (block.watch() != nullptr)
    block.watch()->access(address, sizeof(std::uint64_t), Operation::kAtomicRead,
                          block.current().site.from);
  const auto found = mbarriers.find(address);
  if (found == mbarriers.end())
    block.fault(FindingKind::kBarrierMisuse, "an mbarrier is used before it is initialised");
  return found->second;
}

void leave_cluster_barrier(BlockRunner& block) {
  Gate& gate = block.cluster().gates.of_cluster;
  --gate.expected;
  if (block.current().cluster_arrivals <= gate.phase) --gate.pending;
  gate.settle(block);
}

}  // namespace gemmlab::cpu
