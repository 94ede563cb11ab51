#include "backends/cpu/watch/races.hpp"

namespace gemmlab::cpu {
namespace {

Operation operation_of_write(const Touch& write) {
  return write.source_digest != 0 ? Operation::kCopy : Operation::kWrite;
}

Operation operation_of_read(const Touch& read) {
  return read.is_asynchronous() ? Operation::kAsyncRead : Operation::kRead;
}

std::string cause_of_race(Relation relation, bool is_shared, const Arch& arch) {
  if (relation == Relation::kOtherBlock && is_shared)
    return "nothing orders these two blocks of a cluster";
  if (relation == Relation::kOtherBlock)
    return "nothing orders these two blocks. Use atomics, or publish with __threadfence and then "
           "an atomic";
  if (relation == Relation::kSameBlock) return "no barrier lies between these two accesses";
  if (arch.is_amd()) return "two lanes of a wave write it at once";
  if (relation == Relation::kShuffleBetween)
    return "only a shuffle, a vote or a WMMA call lies between these two accesses, and it need not "
           "order "
           "memory. Add __syncwarp";
  return "no barrier or __syncwarp lies between these two accesses, and on " +
         std::string(arch.name) + " the lanes of a warp need not move in step";
}

}  // namespace

std::string_view action_of(Operation operation) {
  return std::array{"reads it",
                    "writes it",
                    "reads it atomically",
                    "writes it atomically",
                    "starts a copy to it",
                    "starts to read it asynchronously"}[static_cast<int>(operation)];
}

void RaceCheck::read(Array& array, Address address, std::size_t bytes, const Touch& now) {
  const bool is_shared = array.is_shared();
  const auto distance = [&](const Touch& touch) { return order_.distance_of(touch, is_shared); };
  array.shadow.for_each(address - array.own.begin, bytes, [&](Cell& cell, std::size_t offset) {
    const Address at = array.own.begin + offset;
    const std::size_t left = address + bytes - at;
    const Access access{now, operation_of_read(now)};
    if (distance(cell.write) != Relation::kOrdered)
      check({cell.write, operation_of_write(cell.write)}, access, array, at, left);
    if (distance(cell.atomic) != Relation::kOrdered)
      check({cell.atomic, Operation::kAtomicWrite}, access, array, at, left);
    // A wgmma reads whole tiles, though the sums of some of their lines may never be used.
    const bool is_written = order_.is_of_this_cluster(cell.write);
    if (is_shared && !is_written && !now.is_asynchronous())
      note_if_unwritten(cell, access, {&array, at, bytes});
    if (is_written && now.is_asynchronous())
      require_proxy_fence(cell.write, now, {&array, at, bytes});
    if (distance(cell.latest_read) >= distance(cell.distant_read))
      cell.distant_read = cell.latest_read;
    cell.latest_read = now;
  });
}

void RaceCheck::write(Array& array, Address address, std::size_t bytes, const Touch& now) {
  settle_write();
  const Access access{now, operation_of_write(now)};
  array.shadow.for_each(address - array.own.begin, bytes, [&](Cell& cell, std::size_t offset) {
    const Address at = array.own.begin + offset;
    const bool has_value = !array.is_shared() || order_.is_of_this_cluster(cell.write);
    const std::size_t first = unsettled_.size();
    for (const Access& earlier :
         {Access{cell.write, operation_of_write(cell.write)},
          Access{cell.atomic, Operation::kAtomicWrite},
          Access{cell.latest_read, operation_of_read(cell.latest_read)},
          Access{cell.distant_read, operation_of_read(cell.distant_read)}}) {
      if (order_.distance_of(earlier.touch, array.is_shared()) != Relation::kOrdered)
        check(earlier, access, array, at, address + bytes - at);
    }
    // What an earlier block left in shared memory may be equal by chance.
    for (; !has_value && unsettled_.size() > first; unsettled_.pop_back())
      report(unsettled_.back().conflict, false);
    cell = {.write = now};
  });
}

void RaceCheck::atomic(Array& array, Address address, std::size_t bytes, const Touch& now,
                       bool writes) {
  settle_write();
  const Access access{now, writes ? Operation::kAtomicWrite : Operation::kAtomicRead};
  array.shadow.for_each(address - array.own.begin, bytes, [&](Cell& cell, std::size_t /*offset*/) {
    check({cell.write, operation_of_write(cell.write)}, access, array, address, bytes);
    if (!writes) return;
    for (const Touch& read : {cell.latest_read, cell.distant_read})
      check({read, Operation::kRead}, access, array, address, bytes);
    cell.atomic = now;
  });
}

void RaceCheck::land_copy(Array& array, Address address, std::size_t bytes, Time time) {
  const Touch now = order_.touch_at(kNoSite);
  array.shadow.for_each(address - array.own.begin, bytes, [&](Cell& cell, std::size_t /*offset*/) {
    if (cell.write.time == Touch::kInFlight && cell.write.thread == now.thread)
      cell.write.time = time;
  });
}

void RaceCheck::check(const Access& earlier, const Access& later, Array& array, Address address,
                      std::size_t bytes) {
  const Relation relation = order_.relation_of(earlier.touch, array.is_shared());
  // A shuffle orders an earlier read, because the lane has its value by then.
  const bool meeting_suffices = earlier.operation == Operation::kRead || arch_.is_amd();
  if (relation == Relation::kOrdered || (relation == Relation::kShuffleBetween && meeting_suffices))
    return;
  // A thread may clear a flag that it has waited for.
  if (earlier.operation == Operation::kAtomicWrite && order_.has_acquired(address)) return;

  if (earlier.operation == Operation::kRead)
    unwritten_reads_.erase(unwritten_reads_.lower_bound(address),
                           unwritten_reads_.lower_bound(address + bytes));
  const std::size_t compared = std::min(bytes, sizeof(Unsettled::before));
  const Conflict conflict{earlier, later, relation, {&array, address, compared}};
  if (later.operation == Operation::kWrite && !earlier.touch.is_asynchronous()) {
    std::memcpy(unsettled_.emplace_back(Unsettled{conflict, &array, {}}).before.data(),
                std::bit_cast<const void*>(address), compared);
  } else if (later.operation == Operation::kCopy) {
    report(conflict, earlier.touch.source_digest == later.touch.source_digest);
  } else {
    report(conflict, earlier.touch.repeats_value && later.operation == Operation::kRead);
  }
}

void RaceCheck::require_proxy_fence(const Touch& write, const Touch& now, const Spot& spot) {
  if (order_.is_behind_proxy_fence(write)) return;
  // Today's GPUs need no fence after a cp.async, though the manual asks for one.
  const Operation operation = operation_of_write(write);
  findings_.add(FindingKind::kMissingFence,
                operation == Operation::kCopy ? Severity::kWarning : Severity::kError,
                {{write, action_of(operation)}, {now, action_of(Operation::kAsyncRead)}}, spot,
                [&] {
                  return "no fence.proxy.async follows the write to " + spot.text() +
                         ", so a wgmma or a bulk copy may read its old value";
                });
}

void RaceCheck::compare_values() {
  for (const auto& [conflict, array, before] : unsettled_) {
    const Spot& spot = conflict.spot;
    const bool keeps_value =
        std::memcmp(before.data(), std::bit_cast<const void*>(spot.address), spot.bytes) == 0;
    report(conflict, keeps_value);
    if (!keeps_value) continue;
    array->shadow.for_each(spot.address - array->own.begin, spot.bytes,
                           [](Cell& cell, std::size_t) { cell.write.repeats_value = true; });
  }
  unsettled_.clear();
}

void RaceCheck::report(const Conflict& conflict, bool keeps_value) {
  const Access& earlier = conflict.earlier;
  const Access& later = conflict.later;
  const Spot& spot = conflict.spot;
  const auto add = [&](FindingKind kind, Severity severity, const auto& message) {
    findings_.add(
        kind, severity,
        {{earlier.touch, action_of(earlier.operation)}, {later.touch, action_of(later.operation)}},
        spot, message);
  };
  const auto race = [&](const std::string& cause) {
    return "race on " + spot.text() + (spot.array->is_shared() ? " in shared memory: " : ": ") +
           cause;
  };
  // On AMD a wave's instructions order its lanes, unless both accesses come from one instruction.
  const bool is_in_step = arch_.is_amd() && conflict.relation == Relation::kSameWave &&
                          earlier.touch.site != later.touch.site;
  if (keeps_value) {
    if (is_in_step) return;
    add(FindingKind::kRace, Severity::kWarning,
        [&] { return race("it does no harm here, as the same value is written again"); });
  } else if (earlier.touch.is_asynchronous()) {
    add(FindingKind::kRace, Severity::kError, [&] {
      return race(earlier.operation == Operation::kAsyncRead
                      ? "a wgmma or a bulk copy may still be reading it"
                      : "the asynchronous copy has not been waited for");
    });
  } else if (is_in_step) {
    add(FindingKind::kLockstep, Severity::kNote, [&] {
      return "two lanes of a wave share " + spot.text() + ". On " + std::string(arch_.name) +
             " they move in step, but on the cpu backend they do so only at a __syncwarp";
    });
  } else {
    add(FindingKind::kRace,
        conflict.relation == Relation::kShuffleBetween ? Severity::kWarning : Severity::kError,
        [&] { return race(cause_of_race(conflict.relation, spot.array->is_shared(), arch_)); });
  }
}

void RaceCheck::note_if_unwritten(const Cell& cell, const Access& access, const Spot& spot) {
  if (!order_.is_of_this_cluster(cell.atomic))
    unwritten_reads_.try_emplace(spot.address, access, spot);
}

void RaceCheck::end_epoch() {
  for (const auto& [address, read] : unwritten_reads_) {
    const Spot& spot = read.second;
    findings_.add(FindingKind::kUninitialised, Severity::kError,
                  {{read.first.touch, action_of(read.first.operation)}}, spot, [&] {
                    return spot.text() +
                           " in shared memory is read, but no thread of the block has written it";
                  });
  }
  unwritten_reads_.clear();
}

}  // namespace gemmlab::cpu
