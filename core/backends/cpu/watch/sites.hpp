// The places in a kernel's code at which it does something. A site is an instruction and the calls
// that led to it, so a helper that is called from two lines has two sets of sites.
#pragma once

#include <cstdint>
#include <vector>

#include "model/accesses.hpp"

namespace gemmlab::cpu {

using Address = std::uintptr_t;
using SiteId = std::uint32_t;

inline constexpr SiteId kNoSite = 0;

struct Site {
  Address return_address = 0;
  SiteId caller = kNoSite;
  std::uint32_t last_zone = 0;  // the memory map looks in this zone first
  Traffic traffic = {};
};

class Sites {
 public:
  // Every access calls this, so it uses a flat hash table for speed.
  SiteId find(SiteId caller, Address return_address) {
    for (std::size_t at = home_of(caller, return_address);; at = (at + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[at];
      if (slot.return_address == return_address && slot.caller == caller) return slot.site;
      if (slot.site == kNoSite) return add(caller, return_address);
    }
  }

  Site& operator[](SiteId site) { return sites_[site]; }
  [[nodiscard]] SiteId end() const { return sites_.size(); }

 private:
  struct Slot {
    Address return_address = 0;
    SiteId caller = kNoSite, site = kNoSite;
  };

  [[nodiscard]] std::size_t home_of(SiteId caller, Address return_address) const {
    return ((return_address + (Address{caller} << 20)) * 0x9E3779B97F4A7C15 >> 32) &
           (slots_.size() - 1);
  }

  void place(SiteId site) {
    const Site& placed = sites_[site];
    std::size_t at = home_of(placed.caller, placed.return_address);
    while (slots_[at].site != kNoSite) at = (at + 1) & (slots_.size() - 1);
    slots_[at] = {placed.return_address, placed.caller, site};
  }

  [[gnu::noinline]] SiteId add(SiteId caller, Address return_address) {
    const SiteId added = end();
    sites_.push_back({return_address, caller});
    const bool is_crowded = 4 * sites_.size() > slots_.size();
    if (is_crowded) slots_.assign(2 * slots_.size(), {});
    for (SiteId site = is_crowded ? 1 : added; site <= added; ++site) place(site);
    return added;
  }

  std::vector<Site> sites_ = std::vector<Site>(1);
  std::vector<Slot> slots_ = std::vector<Slot>(1024);
};

}  // namespace gemmlab::cpu
