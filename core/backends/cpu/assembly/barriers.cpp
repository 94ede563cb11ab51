// PTX's mbarriers, named barriers, and barrier of a cluster.
#include "backends/cpu/assembly/step.hpp"
#include "backends/cpu/async_copies.hpp"

namespace gemmlab::cpu {
namespace {

Gate& mbarrier_at(const Step& step, std::size_t index) {
  return step.block.cluster().gates.mbarrier(step.block, step.pointer(step[index]));
}

void initialise(Step& step) {
  const Address address = step.pointer(step[0]);
  const auto count = static_cast<int>(step.value(1));
  step.require_alignment(address, sizeof(Bits));
  step.access(address, sizeof(Bits), Operation::kWrite);
  if (count < 1 || count >= 1 << 20)
    step.block.fault(FindingKind::kBarrierMisuse,
                     "an mbarrier is initialised for " + std::to_string(count) + " arrivals");
  const std::string name = step.watch != nullptr
                               ? step.watch->name_of({address, address + sizeof(Bits)})
                               : "that is initialised" + step.thread.site.text();
  step.block.cluster().gates.mbarriers[address] = {"the mbarrier " + name, count, count};
}

// Its result names the phase, for a wait with no parity.
void arrive(Step& step) {
  Gate& gate = mbarrier_at(step, 1);
  const Time phase = gate.phase;
  const auto given = static_cast<int>(step.size() > 2 ? step.value(2) : 1);
  const int count = step.code.has("expect_tx") ? 1 : given;
  if (step.code.has("expect_tx")) gate.bytes += given;
  if (step.code.name == "mbarrier.arrive_drop") gate.expected -= count;
  gate.arrive(step.block, count);
  step.set(0, phase);
}

// A failed test lets the other threads run, as it may be part of a loop in C++.
void test_phase(Step& step) {
  const Gate& gate = mbarrier_at(step, 1);
  const Bits given = step.value(2);
  const bool is_over =
      step.code.has("parity") ? (gate.phase ^ given) % 2 != 0 : gate.phase != given;
  is_over ? gate.pass(step.block) : step.block.yield_at(gate);
  step.set(0, is_over ? 1 : 0);
}

// The thread's copies count as over once the present phase is.
void arrive_after_copies(Step& step) {
  Gate& gate = mbarrier_at(step, 0);
  land_copies(step.thread, INT32_MAX, gate.completion(step.block));
  if (step.code.has("noinc")) gate.arrive(step.block, 1);
}

// Whole warps arrive, however many of their lanes are left.
void named_barrier(Step& step) {
  const auto all = static_cast<int>(round_up(step.block.threads().size(), 32));
  const auto number = static_cast<int>(step.value(0));
  const int count = step.size() > 1 ? static_cast<int>(step.value(1)) : all;
  const bool waits = !step.code.has("arrive");
  if (number == 0 && count == all && waits)
    return void(step.block.barrier(false, step.thread.site.from, false));
  const std::string name = "barrier " + std::to_string(number);
  if (number < 0 || number > 15 || count <= 0 || count % 32 != 0)
    step.block.fault(FindingKind::kBarrierMisuse,
                     name + " for " + std::to_string(count) +
                         " threads does not exist: there are 16, and they count whole warps");
  Gate& gate = step.block.cluster().gates.named[{step.block.rank(), number}];
  const Meeting warp = step.meet_warp(0);
  thread_local Time phase_of_warp = 0;
  if (Step::leads(warp)) {
    if (gate.pending == gate.expected) {
      gate.name = name;
      gate.pending = gate.expected = count;
    }
    if (gate.expected != count)
      step.block.fault(
          FindingKind::kBarrierMisuse,
          "a warp gives a count of " + std::to_string(count) + " to " + gate.state_text());
    phase_of_warp = gate.phase;
    gate.arrive(step.block, 32);
  }
  if (const Time phase = phase_of_warp; waits) gate.wait_past(step.block, phase);
}

void arrive_in_cluster(Step& step) {
  Gate& gate = step.block.cluster().gates.of_cluster;
  step.thread.cluster_arrivals = gate.phase + 1;
  gate.arrive(step.block, 1);
}

void wait_for_cluster(Step& step) {
  if (step.thread.cluster_arrivals == 0)
    step.block.fault(FindingKind::kBarrierMisuse,
                     "a thread waits at the cluster's barrier without having arrived");
  step.block.cluster().gates.of_cluster.wait_past(step.block, step.thread.cluster_arrivals - 1);
}

}  // namespace

std::span<const Opcode> barrier_opcodes() {
  static constexpr Opcode kRows[] = {
      {"mbarrier.init", initialise, 2},
      {"mbarrier.inval", do_nothing},
      {"mbarrier.arrive mbarrier.arrive_drop", arrive, 2, 0, "expect_tx noComplete"},
      {"mbarrier.expect_tx",
       [](Step& step) {
         mbarrier_at(step, 0).add_bytes(step.block, static_cast<int>(step.value(1)));
       },
       2},
      {"mbarrier.complete_tx",
       [](Step& step) {
         mbarrier_at(step, 0).add_bytes(step.block, -static_cast<int>(step.value(1)));
       },
       2},
      {"mbarrier.test_wait mbarrier.try_wait", test_phase, 3, 0, "parity"},
      {"cp.async.mbarrier.arrive", arrive_after_copies, 1, 0, "noinc"},
      {"bar barrier", named_barrier, 1, 0, "arrive"},
      {"bar.warp",
       [](Step& step) {
         step.block.meet(&step, 0, step.value(0) & UINT32_MAX, step.thread.site.from);
       },
       1},
      {"barrier.cluster.arrive", arrive_in_cluster},
      {"barrier.cluster.wait", wait_for_cluster}};
  return kRows;
}

}  // namespace gemmlab::cpu
