// While a launch is watched its host threads take turns, so the checks need no locks and each run
// has the same findings. One thread would not do, as a block may wait for a later one.
#pragma once

#include <atomic>
#include <vector>

namespace gemmlab::cpu {

class Turns {
 public:
  explicit Turns(std::size_t takers) : has_left_(takers) {}

  void wait_for(std::size_t taker) const {
    for (std::size_t holder = holder_; holder != taker; holder = holder_) holder_.wait(holder);
  }
  // These two are for the thread whose turn it is. The first returns at its next turn.
  void pass() {
    const std::size_t taker = holder_;
    hand_on();
    wait_for(taker);
  }
  void leave() {
    has_left_[holder_] = true;
    hand_on();
  }

 private:
  void hand_on() {
    for (std::size_t step = 1; step < has_left_.size(); ++step) {
      const std::size_t next = (holder_ + step) % has_left_.size();
      if (has_left_[next]) continue;
      holder_ = next;
      holder_.notify_all();
      return;
    }
  }

  std::atomic<std::size_t> holder_ = 0;
  std::vector<bool> has_left_;
};

}  // namespace gemmlab::cpu
