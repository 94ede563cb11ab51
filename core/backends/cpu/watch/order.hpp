// Whether one access must come before another on a GPU. Fibers run in one fixed order, so what did
// come first says nothing.
#pragma once

#include <gemmlab/rounding.hpp>
#include <unordered_map>

#include "backends/cpu/watch/shadow.hpp"

namespace gemmlab::cpu {

// How an earlier access is ordered with the running thread, from the most ordered to the least.
enum class Relation : std::uint8_t {
  kOrdered,
  kShuffleBetween,  // their lanes have met since, but not at a __syncwarp
  kSameWave,
  kSameBlock,
  kOtherBlock
};

enum class Scope : std::uint8_t { kBlock, kDevice };

// A thread publishes earlier accesses with a fence and then an atomic write. A launch numbers its
// publications, and a thread that reads one is taken to have seen all the earlier ones. That can
// hide a race, but never invents one.
class Publications {
 public:
  using Number = std::uint32_t;
  using Limits = std::array<Time, 2>;  // for each Scope, the time before which it covers accesses
  static constexpr std::uint16_t kWholeBlock = UINT16_MAX;

  [[nodiscard]] bool any() const { return count_ != 0; }
  void start(Address flag) { at_flag_[flag] = ++count_; }
  // Adds a thread's accesses to the publication that was started last.
  void cover(std::uint32_t block, std::uint16_t thread, Limits limits);
  void pass_on(Address flag, Number seen) { at_flag_[flag] = std::max(at(flag), seen); }

  [[nodiscard]] Number at(Address flag) const;
  [[nodiscard]] bool covers(const Touch& touch, Scope scope, Number seen) const;

 private:
  struct Cover {
    Number number;
    Limits limits;
  };
  static std::uint64_t key_of(std::uint32_t block, std::uint16_t thread) {
    return std::uint64_t{block} << 16 | thread;
  }

  Number count_ = 0;
  std::unordered_map<Address, Number> at_flag_;
  std::unordered_map<std::uint64_t, std::vector<Cover>> covers_;
};

struct LaneGroup {
  int wave;
  std::uint64_t lanes;
  bool is_whole_wave;  // apart from lanes that have ended
};

// For two lanes of a wave, the time of their last meeting, directly or through other lanes.
class Meetings {
 public:
  Meetings(int threads, int wave_width)
      : width_(wave_width), whole_(ceil_div(threads, wave_width)) {}

  void add(const LaneGroup& group, Time time);
  [[nodiscard]] Time last_of(int thread, int other) const {
    return std::max(whole_[thread / width_],
                    partial_.empty() ? 0 : partial_[thread][other % width_]);
  }

 private:
  int width_;
  std::vector<Time> whole_;
  std::vector<std::array<Time, 64>> partial_;
};

// What a wave has heard through gates. For each thread of the cluster it has the time before which
// that thread's accesses are over, and after those the count of each stream of Completions.
using Knowledge = std::vector<Time>;

// The order among the threads of the block that one host thread is running. Its clock goes on from
// block to block, so that old times need no clearing.
class Order {
 public:
  Order(int threads, int wave_width, Publications& publications,
        const std::vector<std::uint32_t>& cluster)
      : cluster_(cluster),
        threads_(threads),
        width_(wave_width),
        publications_(publications),
        synced_(threads, wave_width),
        met_(threads, wave_width),
        seen_(ceil_div(threads, wave_width)),
        known_(seen_.size()),
        proxy_fences_(seen_.size()) {}

  void begin_block(std::uint32_t block);
  void switch_to(int thread) {
    now_.thread = thread;
    first_of_wave_ = thread - thread % width_;
  }
  void pass_barrier();
  void meet(const LaneGroup& group, bool orders_memory);
  void fence(Scope scope);
  // An atomic read acquires its flag, and an atomic write releases it.
  void acquire(Address flag);
  void release(Address flag);
  // An arrival at a gate passes on all that is ordered before the running thread. What one lane
  // learns counts for its whole wave, which can hide a race but never invents one.
  void release_into(Knowledge& gathered);
  void learn(const Knowledge& passed);
  void learn(Completion done);

  // TMA and wgmma see a thread's write to shared memory only after a proxy fence.
  void fence_proxy();
  [[nodiscard]] bool is_behind_proxy_fence(const Touch& write) const;

  [[nodiscard]] Touch touch_at(SiteId site) const {
    Touch touch = now_;
    touch.site = site;
    return touch;
  }
  [[nodiscard]] bool is_of_this_cluster(const Touch& touch) const {
    return touch.site != kNoSite && rank_of(touch.block) >= 0;
  }
  [[nodiscard]] bool has_acquired(Address flag) const;

  // A quick answer that considers only barriers. An access to shared memory by an earlier cluster
  // counts as ordered, because each block has its own.
  [[nodiscard]] Relation distance_of(const Touch& earlier, bool in_shared_memory) const {
    if (earlier.site == kNoSite) return Relation::kOrdered;
    if (earlier.block != now_.block)
      return in_shared_memory && rank_of(earlier.block) < 0 ? Relation::kOrdered
                                                            : Relation::kOtherBlock;
    if (earlier.time < barrier_ || (earlier.thread == now_.thread && !earlier.is_asynchronous()))
      return Relation::kOrdered;
    return earlier.thread >= first_of_wave_ && earlier.thread < first_of_wave_ + width_
               ? Relation::kSameWave
               : Relation::kSameBlock;
  }
  [[nodiscard]] Relation relation_of(const Touch& earlier, bool in_shared_memory) const {
    const Relation distance = distance_of(earlier, in_shared_memory);
    return distance == Relation::kOrdered ? distance : refined(earlier, distance);
  }

 private:
  [[nodiscard]] Relation refined(const Touch& earlier, Relation distance) const;
  [[nodiscard]] bool knows(const Touch& earlier) const;
  [[nodiscard]] std::size_t place_of(int stream) const {
    return cluster_.size() * threads_ + std::min(stream, Completion::kLastStream);
  }
  // It is -1 for a block of another cluster.
  [[nodiscard]] int rank_of(std::uint32_t block) const {
    const auto found = std::ranges::find(cluster_, block);
    return found == cluster_.end() ? -1 : static_cast<int>(found - cluster_.begin());
  }

  const std::vector<std::uint32_t>& cluster_;  // its blocks
  int threads_, width_;
  Publications& publications_;
  Touch now_;
  int first_of_wave_ = 0;
  Time barrier_ = 0;
  Publications::Limits fences_ = {};  // the block's latest
  Meetings synced_, met_;
  std::vector<Publications::Number> seen_;  // by each wave
  std::vector<Knowledge> known_;            // likewise
  std::vector<Time> proxy_fences_;          // each wave's latest
  Time fenced_barrier_ = 0;                 // the latest barrier that a proxy fence has followed
};

}  // namespace gemmlab::cpu
