// For each piece of an array, who touched it last.
#pragma once

#include <bit>
#include <span>

#include "backends/cpu/watch/sites.hpp"

namespace gemmlab::cpu {

// A block's clock rises at each barrier, meeting of lanes, and fence.
using Time = std::uint32_t;

// When an asynchronous access is known to be over: once so many of a stream of events have been
// waited for. The phases of an mbarrier are such a stream, as are the groups of a warpgroup's
// wgmmas.
struct Completion {
  int stream;
  Time count;

  // As the time of a Touch.
  static constexpr Time kMark = 1U << 31;
  static constexpr int kCountBits = 19, kLastStream = (1 << (31 - kCountBits)) - 2;
  [[nodiscard]] Time as_time() const {
    return kMark | std::min(stream, kLastStream) << kCountBits |
           std::min(count, (1U << kCountBits) - 1);
  }
  static Completion of(Time time) {
    return {static_cast<int>((time - kMark) >> kCountBits), time % (1U << kCountBits)};
  }
};

struct Touch {
  // The time of an asynchronous copy until it is waited for. Nothing comes after it.
  static constexpr Time kInFlight = UINT32_MAX;

  SiteId site = kNoSite;
  std::uint32_t block = 0;
  Time time = 0;
  std::uint16_t thread = 0;
  bool repeats_value = false;      // it raced with a write of the same value
  std::uint8_t source_digest = 0;  // of an asynchronous copy's source; 0 for other accesses

  [[nodiscard]] bool is_asynchronous() const { return time >= Completion::kMark; }
};

struct Cell {
  Touch write = {}, atomic = {};
  // A write must be ordered after all reads, but only two are kept: the latest, and the one that
  // was least ordered with a later read.
  Touch latest_read = {}, distant_read = {};
};

// A page's cells are as wide as its narrowest access so far, so neighbours in a word do not race.
class Shadow {
 public:
  // Calls visit(cell, its offset) for the cells of these bytes.
  template <class Visit>
  void for_each(std::size_t offset, std::size_t bytes, Visit visit) {
    const int shift = std::countr_zero(offset | bytes | kWidestCell);
    for (const std::size_t end = offset + bytes; offset < end;) {
      if (offset / kPageBytes >= pages_.size()) pages_.resize(offset / kPageBytes + 1);
      Page& page = pages_[offset / kPageBytes];
      if (shift < page.shift) page.split(shift);
      visit(page.cells[offset % kPageBytes >> page.shift], offset);
      offset += std::size_t{1} << page.shift;
    }
  }

 private:
  static constexpr std::size_t kPageBytes = 1024, kWidestCell = 16;

  struct Page {
    int shift = std::countr_zero(kPageBytes);
    std::vector<Cell> cells;

    [[gnu::noinline]] void split(int finer_shift) {
      std::vector<Cell> finer(kPageBytes >> finer_shift);
      for (std::size_t at = 0; at < finer.size() && !cells.empty(); ++at)
        finer[at] = cells[at >> (shift - finer_shift)];
      cells = std::move(finer);
      shift = finer_shift;
    }
  };

  std::vector<Page> pages_;
};

}  // namespace gemmlab::cpu
