// The memory of a Snitch cluster.
#pragma once

#include <cstdint>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace gemmlab::snitch {

using Word = std::uint32_t;  // an integer register: a count or an address
using Cycle = std::int64_t;

// Something that the hardware would trap on, or hang in.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Scratchpad {
 public:
  static constexpr Word kStart = 0x10000000;

  // It starts as NaN, so that a stray read spoils the result.
  explicit Scratchpad(std::size_t bytes)
      : values_(bytes / sizeof(double), std::numeric_limits<double>::quiet_NaN()) {}

  double& at(Word address) {
    const Word offset = address - kStart;
    if (offset % sizeof(double) == 0 && offset / sizeof(double) < values_.size())
      return values_[offset / sizeof(double)];
    std::ostringstream message;
    message << "address 0x" << std::hex << address << " is not that of a double in the scratchpad";
    throw Fault(message.str());
  }

  std::vector<double>& values() { return values_; }

 private:
  std::vector<double> values_;
};

}  // namespace gemmlab::snitch
