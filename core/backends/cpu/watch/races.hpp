// Finds accesses to one place that nothing orders, and reads of shared memory that nothing wrote.
#pragma once

#include <map>

#include "backends/cpu/watch/findings.hpp"
#include "backends/cpu/watch/order.hpp"

namespace gemmlab::cpu {

enum class Operation : std::uint8_t { kRead, kWrite, kAtomicRead, kAtomicWrite, kCopy, kAsyncRead };

// "reads it"
std::string_view action_of(Operation operation);

class RaceCheck {
 public:
  RaceCheck(const Arch& arch, const Order& order, Findings& findings)
      : arch_(arch), order_(order), findings_(findings) {}

  // Each of these comes just before its access.
  void read(Array& array, Address address, std::size_t bytes, const Touch& now);
  void write(Array& array, Address address, std::size_t bytes, const Touch& now);
  void atomic(Array& array, Address address, std::size_t bytes, const Touch& now, bool writes);

  void land_copy(Array& array, Address address, std::size_t bytes, Time time);
  // The running thread's last write has been made, so its value can be seen.
  void settle_write() {
    if (!unsettled_.empty()) compare_values();
  }
  // Reports the reads of unwritten memory. It is called at each barrier and at the end of a block.
  void end_epoch();

 private:
  struct Access {
    Touch touch;
    Operation operation;
  };
  struct Conflict {
    Access earlier, later;
    Relation relation;
    Spot spot;
  };
  // A write that leaves the value as it was does no harm. That shows only after the write.
  struct Unsettled {
    Conflict conflict;
    Array* array;
    std::array<std::byte, 16> before;
  };

  void check(const Access& earlier, const Access& later, Array& array, Address address,
             std::size_t bytes);
  void note_if_unwritten(const Cell& cell, const Access& access, const Spot& spot);
  void require_proxy_fence(const Touch& write, const Touch& now, const Spot& spot);
  void compare_values();
  void report(const Conflict& conflict, bool keeps_value);

  const Arch& arch_;
  const Order& order_;
  Findings& findings_;
  std::vector<Unsettled> unsettled_;
  // These are reported only by end_epoch. If a write races with one before then, the race is
  // reported instead, as it is the real cause.
  std::map<Address, std::pair<Access, Spot>> unwritten_reads_;
};

}  // namespace gemmlab::cpu
