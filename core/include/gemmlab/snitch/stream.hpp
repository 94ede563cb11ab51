// The address generator behind one stream semantic register.
#pragma once

#include <array>
#include <deque>
#include <string>

#include "scratchpad.hpp"

namespace gemmlab::snitch {

// The configuration registers. Add the loop's number to kBound and kStride, and the number of
// dimensions less one to kStartRead and kStartWrite.
inline constexpr int kRepeat = 1;       // deliveries of each element, less one
inline constexpr int kBound = 2;        // a loop's count, less one; loop 0 is the innermost
inline constexpr int kStride = 6;       // in bytes, relative to where the loops inside it ended
inline constexpr int kStartRead = 24;   // takes the first address
inline constexpr int kStartWrite = 28;  // the same
inline constexpr int kMostLoops = 4;

class Stream {
 public:
  struct Access {
    Word address;
    Cycle started;  // when its job started
  };

  void configure(int reg, Word value, Cycle now) {
    if (jobs_.size() > 1)
      throw Fault(
          "a stream is configured while a job already waits in it, which would stall for ever");
    if (reg >= kStartRead && reg < kStartWrite + kMostLoops) {
      jobs_.push_back({registers_, reg % kMostLoops + 1, reg >= kStartWrite, value, now});
    } else if (reg >= kRepeat && reg < kStride + kMostLoops) {
      registers_[reg] = reg == kRepeat ? value & 15 : reg >= kStride ? value & ~7U : value;
    } else {
      throw Fault("the model has no stream register " + std::to_string(reg));
    }
  }

  [[nodiscard]] Word configuration(int reg) const { return registers_.at(reg); }

  Access next(bool is_write) {
    if (jobs_.empty() || jobs_.front().is_write != is_write) {
      throw Fault(std::string("a stream is ") + (is_write ? "written" : "read") +
                  " with no such element left, which would stall for ever");
    }
    Job& job = jobs_.front();
    const Access access{job.pointer, job.started};
    if (!is_write && job.deliveries++ < job.registers[kRepeat]) return access;
    job.deliveries = 0;
    if (!job.step()) jobs_.pop_front();
    return access;
  }

 private:
  using Registers = std::array<Word, kStride + kMostLoops>;

  struct Job {
    Registers registers;
    int loops;
    bool is_write;
    Word pointer;
    Cycle started;
    std::array<Word, kMostLoops> indices = {};
    Word deliveries = 0;

    // The innermost loop that is not at its bound moves on, and only its stride is added.
    bool step() {
      for (int loop = 0; loop < loops; ++loop) {
        if (indices[loop] != registers[kBound + loop]) {
          ++indices[loop];
          pointer += registers[kStride + loop];
          return true;
        }
        indices[loop] = 0;
      }
      return false;
    }
  };

  Registers registers_ = {};  // they persist from job to job
  std::deque<Job> jobs_;      // the one that runs, and one that waits
};

}  // namespace gemmlab::snitch
