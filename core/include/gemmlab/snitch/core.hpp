// A Snitch core. A kernel is C++ that calls one of these functions for each instruction. The
// integer core issues one a cycle, and hands those for the FPU to the sequencer's buffer.
#pragma once

#include "fpu.hpp"

namespace gemmlab::snitch {

struct Frep {
  bool inner = false;  // frep.i: each instruction is repeated before the next
  // A counter from 0 to `stagger_max` is added to the registers that have a bit in the mask: rd,
  // rs1, rs2 and rs3, from the lowest.
  int stagger_max = 0;
  unsigned stagger_mask = 0;
};

class Core {
 public:
  static constexpr std::size_t kBufferSize = 16;
  static constexpr Word kMostIterations = 1 << 16;
  static constexpr int kAllStreams = 31;

  explicit Core(Scratchpad& memory) : fpu_(memory) {}

  [[nodiscard]] Cycle cycle() const { return now_; }

  // ---- Integer instructions.

  // Any one-cycle instruction whose result is `value`.
  Word alu(Word value) {
    issue_integer(1);
    return value;
  }
  Word add(Word a, Word b) { return alu(a + b); }
  // The model does not know who uses the result, so the core waits for it.
  Word mul(Word a, Word b) {
    issue_integer(kMulLatency);
    return a * b;
  }
  bool branch(bool condition) { return alu(condition ? 1 : 0) != 0; }

  // A loop in software: a test before it, and a decrement and a branch after each turn.
  template <class Body>
  void loop(Word count, Body body) {
    for (Word left = count; branch(left != 0); left = alu(left - 1)) body();
  }

  // ---- Floating-point instructions. An offset is a 12-bit immediate.

  void fld(Register rd, Word base, int offset = 0) {
    offload({Kind::kLoad, {rd, kNo, kNo, kNo}, address_of(base, offset)});
  }
  void fsd(Register rs, Word base, int offset = 0) {
    offload({Kind::kStore, {kNo, rs, kNo, kNo}, address_of(base, offset)});
  }
  void fmv(Register rd, Register rs) { offload({Kind::kMove, {rd, rs, kNo, kNo}}); }
  void fadd(Register rd, Register a, Register b) { offload({Kind::kAdd, {rd, a, b, kNo}}); }
  void fmul(Register rd, Register a, Register b) { offload({Kind::kMultiply, {rd, a, b, kNo}}); }
  // rd = a * b + c, rounded once.
  void fmadd(Register rd, Register a, Register b, Register c) {
    offload({Kind::kMultiplyAdd, {rd, a, b, c}});
  }

  // Waits until the FPU has finished: an fmv.x.w, and a use of its result.
  void fence() {
    issue_integer(1);
    now_ = std::max(now_ + kOffloadDelay, fpu_.idle_at());
    issue_integer(1);
  }

  // ---- The hardware loop. The core issues `body` once and goes on, while the sequencer replays
  // it.

  template <class Body>
  void frep(Word iterations, Body body, Frep form = {}) {
    if (iterations == 0 || iterations > kMostIterations)
      throw Fault("frep takes 1 to 65536 iterations");
    issue_integer(1);
    body_.clear();
    recording_ = true;
    body();
    recording_ = false;
    if (body_.empty() || body_.size() > kBufferSize)
      throw Fault("the body of frep takes 1 to 16 instructions");
    replay(iterations, form);
  }

  // ---- Streams.

  // scfgw. The registers are in stream.hpp.
  void configure(int stream, int reg, Word value) {
    issue_integer(1);
    if (stream != kAllStreams && (stream < 0 || stream >= kStreams))
      throw Fault("there is no stream " + std::to_string(stream));
    for (int number = 0; number < kStreams; ++number) {
      if (stream == number || stream == kAllStreams)
        fpu_.stream(number).configure(reg, value, now_);
    }
  }
  // scfgr
  Word configuration(int stream, int reg) { return alu(fpu_.stream(stream).configuration(reg)); }

  // A write to the CSR. It waits until the sequencer's buffer is empty.
  void use_streams(bool on) {
    now_ = std::max(now_, fpu_.free_at());
    issue_integer(1);
    fpu_.use_streams(on);
  }

 private:
  using Kind = FpInstruction::Kind;
  static constexpr Register kNo = FpInstruction::kUnused;
  static constexpr Cycle kMulLatency = 4;
  static constexpr Cycle kOffloadDelay = 2;

  struct Buffered {
    FpInstruction instruction;
    Cycle arrives;
    std::size_t slot;
  };

  static Word address_of(Word base, int offset) {
    if (offset < -2048 || offset > 2047) throw Fault("an offset must fit in 12 bits");
    return base + offset;
  }

  void issue_integer(Cycle cycles) {
    if (recording_) throw Fault("the body of frep may hold only floating-point instructions");
    now_ += cycles;
  }

  // The core stalls while the buffer is full.
  void offload(const FpInstruction& instruction) {
    const std::size_t slot = offloaded_++ % kBufferSize;
    now_ = std::max(now_, slot_free_at_[slot]);
    const Buffered buffered{instruction, now_++ + kOffloadDelay, slot};
    if (!recording_) return run(buffered, {}, 0);
    if (instruction.kind == Kind::kLoad || instruction.kind == Kind::kStore)
      throw Fault(
          "the body of frep cannot load or store, since addresses come from the integer core");
    body_.push_back(buffered);
  }

  void run(Buffered buffered, Frep form, Word turn) {
    for (int i = 0; i < 4; ++i) {
      Register& reg = buffered.instruction.registers[i];
      if (reg != kNo && (form.stagger_mask >> i & 1) != 0)
        reg += static_cast<int>(turn % (form.stagger_max + 1));
    }
    slot_free_at_[buffered.slot] = fpu_.execute(buffered.instruction, buffered.arrives);
  }

  void replay(Word iterations, Frep form) {
    if (form.stagger_max < 0 || form.stagger_max > 7)
      throw Fault("stagger_max must be from 0 to 7");
    for (Word issued = 0; issued < iterations * body_.size(); ++issued) {
      form.inner ? run(body_[issued / iterations], form, issued)
                 : run(body_[issued % body_.size()], form, issued / body_.size());
    }
  }

  Fpu fpu_;
  Cycle now_ = 0;
  std::size_t offloaded_ = 0;
  std::array<Cycle, kBufferSize> slot_free_at_ = {};
  bool recording_ = false;
  std::vector<Buffered> body_;
};

// One loop of a stream, with the distance between its turns in bytes.
struct Loop {
  Word count, stride;
};

// Sets up and starts a stream over `loops`, innermost first. The hardware adds only the stride of
// the loop that moves, so each must undo how far the loops inside it have gone.
inline void start_stream(Core& core, int stream, Word base, const std::vector<Loop>& loops,
                         Word deliveries = 1, int direction = kStartRead) {
  if (loops.empty() || loops.size() > kMostLoops) throw Fault("a stream has 1 to 4 loops");
  Word gone = 0;
  int number = 0;
  for (const Loop& loop : loops) {
    const Word bound = core.alu(loop.count - 1);
    core.configure(stream, kBound + number, bound);
    core.configure(stream, kStride + number, core.alu(loop.stride - gone));
    if (&loop != &loops.back()) gone = core.add(gone, core.mul(bound, loop.stride));
    ++number;
  }
  core.configure(stream, kRepeat, core.alu(deliveries - 1));
  core.configure(stream, direction + number - 1, base);
}

}  // namespace gemmlab::snitch
