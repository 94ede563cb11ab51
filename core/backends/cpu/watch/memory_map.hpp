// Which array an address is meant for.
#pragma once

#include "backends/cpu/watch/array.hpp"

namespace gemmlab::cpu {

class MemoryMap {
 public:
  MemoryMap() = default;
  explicit MemoryMap(std::vector<Array*> arrays) {
    std::ranges::sort(arrays, {}, [](const Array* array) { return array->near.begin; });
    Address covered = 0;
    for (Array* array : arrays) {
      if (array->near.begin < covered) continue;  // a second name for one variable
      zones_.push_back({{covered, array->near.begin}, nullptr});
      zones_.push_back({array->near, array});
      covered = array->near.end;
    }
    zones_.push_back({{covered, ~Address{0}}, nullptr});
  }

  // Null for the host's own memory, such as that which holds a kernel's arguments. `zone` is a
  // guess at where to look, and is corrected.
  Array* find(Address address, std::uint32_t& zone) const {
    if (zone >= zones_.size() || !zones_[zone].span.holds(address)) {
      zone = std::ranges::upper_bound(zones_, address, {},
                                      [](const Zone& one) { return one.span.begin; }) -
             zones_.begin() - 1;
    }
    return zones_[zone].array;
  }

 private:
  struct Zone {
    Span span;
    Array* array;
  };
  std::vector<Zone> zones_;
};

}  // namespace gemmlab::cpu
