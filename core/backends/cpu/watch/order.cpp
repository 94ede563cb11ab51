#include "backends/cpu/watch/order.hpp"

namespace gemmlab::cpu {
namespace {

void join(Knowledge& into, const Knowledge& other) {
  if (into.size() < other.size()) into.resize(other.size());
  for (std::size_t at = 0; at < other.size(); ++at) into[at] = std::max(into[at], other[at]);
}

}  // namespace

void Publications::cover(std::uint32_t block, std::uint16_t thread, Limits limits) {
  std::vector<Cover>& covers = covers_[key_of(block, thread)];
  if (!covers.empty()) {
    const Limits& before = covers.back().limits;
    limits = {std::max(limits[0], before[0]), std::max(limits[1], before[1])};
    if (limits == before) return;
  }
  covers.push_back({count_, limits});
}

Publications::Number Publications::at(Address flag) const {
  const auto found = at_flag_.find(flag);
  return found == at_flag_.end() ? 0 : found->second;
}

bool Publications::covers(const Touch& touch, Scope scope, Number seen) const {
  const auto is_covered_for = [&](std::uint16_t thread) {
    const auto found = covers_.find(key_of(touch.block, thread));
    if (found == covers_.end()) return false;
    const auto first = std::ranges::upper_bound(
        found->second, touch.time, {},
        [&](const Cover& one) { return one.limits.at(static_cast<int>(scope)); });
    return first != found->second.end() && first->number <= seen;
  };
  return seen != 0 && (is_covered_for(kWholeBlock) || is_covered_for(touch.thread));
}

void Meetings::add(const LaneGroup& group, Time time) {
  if (group.is_whole_wave) {
    whole_[group.wave] = time;
    return;
  }
  partial_.resize(whole_.size() * width_);
  const auto for_each_lane = [&](auto visit) {
    for (std::uint64_t left = group.lanes; left != 0; left &= left - 1) {
      const int lane = std::countr_zero(left);
      visit(lane, partial_[group.wave * width_ + lane]);
    }
  };
  std::array<Time, 64> pooled{};
  for_each_lane([&](int lane, const std::array<Time, 64>& known) {
    for (int other = 0; other < width_; ++other)
      pooled[other] = std::max(pooled[other], known[other]);
    pooled[lane] = time;
  });
  for_each_lane([&](int /*lane*/, std::array<Time, 64>& known) { known = pooled; });
}

void Order::begin_block(std::uint32_t block) {
  now_.block = block;
  barrier_ = ++now_.time;
  fences_ = {};
  std::ranges::fill(seen_, 0);
  for (Knowledge& known : known_) known.clear();
}

void Order::pass_barrier() {
  barrier_ = ++now_.time;
  std::ranges::fill(seen_, std::ranges::max(seen_));
  for (const Knowledge& known : known_) join(known_.front(), known);
  std::ranges::fill(known_.begin() + 1, known_.end(), known_.front());
}

void Order::meet(const LaneGroup& group, bool orders_memory) {
  met_.add(group, ++now_.time);
  if (orders_memory) synced_.add(group, now_.time);
}

void Order::fence(Scope scope) {
  fences_[static_cast<int>(Scope::kBlock)] = fences_.at(static_cast<int>(scope)) = ++now_.time;
}

void Order::acquire(Address flag) {
  Publications::Number& seen = seen_[now_.thread / width_];
  if (publications_.any()) seen = std::max(seen, publications_.at(flag));
}

bool Order::has_acquired(Address flag) const {
  const Publications::Number number = publications_.at(flag);
  return number != 0 && number <= seen_[now_.thread / width_];
}

// Publishes the accesses that are ordered before this thread, up to the block's latest fence.
void Order::release(Address flag) {
  if (fences_ == Publications::Limits{}) {
    if (const auto seen = seen_[now_.thread / width_]; seen != 0) publications_.pass_on(flag, seen);
    return;
  }
  const auto cover = [&](std::uint16_t thread, Time followed) {
    publications_.cover(now_.block, thread,
                        {std::min(followed, fences_[0]), std::min(followed, fences_[1])});
  };
  publications_.start(flag);
  cover(Publications::kWholeBlock, barrier_);
  cover(now_.thread, now_.time);
  for (int other = first_of_wave_; other < std::min(first_of_wave_ + width_, threads_); ++other) {
    if (const Time met = met_.last_of(now_.thread, other); met > barrier_) cover(other, met);
  }
}

void Order::release_into(Knowledge& gathered) {
  join(gathered, known_[now_.thread / width_]);
  gathered.resize(std::max(gathered.size(), place_of(0)));
  Time* own = &gathered[static_cast<std::size_t>(rank_of(now_.block)) * threads_];
  for (int other = 0; other < threads_; ++other) own[other] = std::max(own[other], barrier_);
  for (int other = first_of_wave_; other < std::min(first_of_wave_ + width_, threads_); ++other)
    own[other] = std::max(own[other], met_.last_of(now_.thread, other));
  own[now_.thread] = ++now_.time;
}

void Order::learn(const Knowledge& passed) { join(known_[now_.thread / width_], passed); }

void Order::learn(Completion done) {
  Knowledge& known = known_[now_.thread / width_];
  const std::size_t at = place_of(done.stream);
  known.resize(std::max(known.size(), at + 1));
  known[at] = std::max(known[at], done.count);
}

bool Order::knows(const Touch& earlier) const {
  const Knowledge& known = known_[now_.thread / width_];
  if (known.empty() || earlier.time == Touch::kInFlight || !is_of_this_cluster(earlier))
    return false;
  if (earlier.is_asynchronous()) {
    const Completion done = Completion::of(earlier.time);
    return place_of(done.stream) < known.size() && done.count <= known[place_of(done.stream)];
  }
  return earlier.time <
         known[static_cast<std::size_t>(rank_of(earlier.block)) * threads_ + earlier.thread];
}

void Order::fence_proxy() {
  proxy_fences_[now_.thread / width_] = ++now_.time;
  fenced_barrier_ = barrier_;
}

// The fence may be the writer's, or follow a barrier, or be the reader's.
bool Order::is_behind_proxy_fence(const Touch& write) const {
  return write.block != now_.block || write.is_asynchronous() ||
         write.time < std::max({proxy_fences_[write.thread / width_], fenced_barrier_,
                                proxy_fences_[now_.thread / width_]});
}

Relation Order::refined(const Touch& earlier, Relation distance) const {
  if (knows(earlier)) return Relation::kOrdered;
  const Scope scope = distance == Relation::kOtherBlock ? Scope::kDevice : Scope::kBlock;
  const bool is_in_wave = distance == Relation::kSameWave;
  if ((is_in_wave && earlier.time < synced_.last_of(now_.thread, earlier.thread)) ||
      publications_.covers(earlier, scope, seen_[now_.thread / width_]))
    return Relation::kOrdered;
  return is_in_wave && earlier.time < met_.last_of(now_.thread, earlier.thread)
             ? Relation::kShuffleBetween
             : distance;
}

}  // namespace gemmlab::cpu
