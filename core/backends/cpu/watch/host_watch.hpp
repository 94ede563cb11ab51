// Watches host code, on any thread, for accesses just outside its operands.
#pragma once

#include <mutex>

#include "backends/cpu/watch/watch.hpp"

namespace gemmlab::cpu {

class HostWatch {
 public:
  static inline HostWatch* current = nullptr;

  HostWatch(Watch& watch, std::vector<Array> arrays) : watch_(watch), arrays_(std::move(arrays)) {}

  void access(Address address, std::size_t bytes, Operation operation, Address from) {
    for (const Array& array : arrays_) {
      if (!array.near.holds(address) || array.own.holds(address, bytes)) continue;
      const Spot outside = Spot{&array, address, bytes}.first_outside();
      const std::scoped_lock lock(mutex_);
      const Touch touch{.site = watch_.sites.find(kNoSite, from)};
      watch_.findings.add(
          FindingKind::kOutOfBounds, Severity::kError, {{touch, action_of(operation)}}, outside,
          [&] {
            return outside.text() +
                   (address < array.own.begin ? " lies before " : " lies past the end of ") +
                   array.name + ", which has " + array.size_text();
          });
    }
  }

 private:
  Watch& watch_;
  std::vector<Array> arrays_;
  std::mutex mutex_;
};

}  // namespace gemmlab::cpu
