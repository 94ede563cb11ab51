// Snitch's floating-point subsystem: it executes in order, one instruction a cycle, and waits for
// operands.
#pragma once

#include <algorithm>
#include <cmath>

#include "stream.hpp"

namespace gemmlab::snitch {

// f0 to f31. While streams are on, the first three are streams 0, 1 and 2.
using Register = int;
inline constexpr Register ft0 = 0, ft1 = 1, ft2 = 2;
inline constexpr int kStreams = 3;

struct FpInstruction {
  enum class Kind : std::uint8_t { kLoad, kStore, kMove, kAdd, kMultiply, kMultiplyAdd };
  static constexpr Register kUnused = -1;

  Kind kind;
  std::array<Register, 4> registers;  // rd, rs1, rs2, rs3
  Word address = 0;
};

class Fpu {
 public:
  // Cycles from an instruction to one that may use its result. There is no forwarding.
  static constexpr Cycle kArithmeticLatency = 4;
  static constexpr Cycle kMoveLatency = 2;
  // The bank's cycle, and a register stage each way. A stream's first element takes as long.
  static constexpr Cycle kLoadLatency = 3;

  explicit Fpu(Scratchpad& memory) : memory_(memory) {}

  Stream& stream(int number) { return streams_.at(number); }
  void use_streams(bool on) { streams_on_ = on; }
  // When it has taken, and when it has finished, all that it was given.
  [[nodiscard]] Cycle free_at() const { return free_at_; }
  [[nodiscard]] Cycle idle_at() const { return idle_at_; }

  // Returns the cycle in which it starts.
  Cycle execute(const FpInstruction& instruction, Cycle arrives) {
    using Kind = FpInstruction::Kind;
    Cycle start = std::max(arrives, free_at_);
    std::array<double, 4> in{};
    for (int i = 1; i < 4; ++i) {
      if (instruction.registers[i] != FpInstruction::kUnused)
        in[i] = read(instruction.registers[i], start);
    }
    const Register rd = instruction.registers[0];
    switch (instruction.kind) {
      case Kind::kLoad:
        write(rd, memory_.at(instruction.address), start, kLoadLatency);
        break;
      case Kind::kStore:
        memory_.at(instruction.address) = in[1];
        break;
      case Kind::kMove:
        write(rd, in[1], start, kMoveLatency);
        break;
      case Kind::kAdd:
        write(rd, in[1] + in[2], start, kArithmeticLatency);
        break;
      case Kind::kMultiply:
        write(rd, in[1] * in[2], start, kArithmeticLatency);
        break;
      case Kind::kMultiplyAdd:
        write(rd, std::fma(in[1], in[2], in[3]), start, kArithmeticLatency);
        break;
    }
    free_at_ = start + 1;
    idle_at_ = std::max(idle_at_, free_at_);
    return start;
  }

 private:
  struct Value {
    double number = std::nan("");  // so that a register that was never written spoils the result
    Cycle ready = 0;
  };

  Value& in_file(Register reg) {
    if (reg < 0 || reg >= 32) throw Fault("there is no register f" + std::to_string(reg));
    return file_[reg];
  }
  [[nodiscard]] bool is_stream(Register reg) const {
    return streams_on_ && reg >= 0 && reg < kStreams;
  }

  // Both delay `start` until the register is ready.
  double read(Register reg, Cycle& start) {
    if (!is_stream(reg)) {
      start = std::max(start, in_file(reg).ready);
      return in_file(reg).number;
    }
    const Stream::Access access = streams_[reg].next(false);
    start = std::max(start, access.started + kLoadLatency);
    return memory_.at(access.address);
  }

  void write(Register reg, double number, Cycle& start, Cycle latency) {
    if (is_stream(reg)) {
      memory_.at(streams_[reg].next(true).address) = number;
    } else {
      start = std::max(start, in_file(reg).ready);
      in_file(reg) = {number, start + latency};
    }
    idle_at_ = std::max(idle_at_, start + latency);
  }

  Scratchpad& memory_;
  std::array<Value, 32> file_ = {};
  std::array<Stream, kStreams> streams_;
  bool streams_on_ = false;
  Cycle free_at_ = 0, idle_at_ = 0;
};

}  // namespace gemmlab::snitch
