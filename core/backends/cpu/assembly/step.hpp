// One thread's execution of one instruction: its arguments, and its ways to memory.
#pragma once

#include "backends/cpu/assembly/program.hpp"
#include "backends/cpu/grid.hpp"

namespace gemmlab::cpu {

class Step {
 public:
  Step(const Instruction& its_code, std::span<const AsmOperand> operands)
      : code(its_code), operands_(operands) {}

  const Instruction& code;
  BlockRunner& block = *BlockRunner::running;
  GpuThread& thread = block.current();
  BlockWatch* const watch = block.watch();
  std::optional<std::size_t> next;  // the instruction, if it jumps

  [[nodiscard]] const Argument& operator[](std::size_t index) const {
    return code.arguments[index];
  }
  [[nodiscard]] std::size_t size() const { return code.arguments.size(); }
  [[nodiscard]] Format format(std::size_t index = 0) const { return code.formats[index]; }
  // A single value counts as a list of one.
  [[nodiscard]] static std::span<const Argument> items_of(const Argument& argument) {
    return argument.kind == Argument::Kind::kList ? std::span(argument.items)
                                                  : std::span(&argument, 1);
  }

  [[nodiscard]] Bits value(const Argument& argument) const;
  [[nodiscard]] Bits value(std::size_t index) const { return value((*this)[index]); }
  // The same, where a constant such as 1.5 needs the instruction's format.
  [[nodiscard]] Bits value_in(Format format, const Argument& argument) const {
    return argument.kind == Argument::Kind::kReal
               ? format.encoded(std::bit_cast<double>(argument.number))
               : value(argument);
  }
  void set(const Argument& argument, Bits value) const;
  void set(std::size_t index, Bits value) const { set((*this)[index], value); }
  // The bytes of an operand of any size, or null for another argument. The access is not checked.
  [[nodiscard]] std::span<std::byte> bytes_of(const Argument& argument) const;

  // `rank` is that of the block whose shared memory is meant.
  [[nodiscard]] Address in_shared(int rank, unsigned offset) const {
    return block.cluster().window.address_of(block.cluster().blocks[rank].shared_memory(), offset);
  }
  struct SharedAddress {
    int rank;
    unsigned offset;
  };
  // It takes a pointer too.
  [[nodiscard]] SharedAddress shared_address(Bits address) const;
  [[nodiscard]] std::optional<SharedAddress> shared_address_of(Address pointer) const;
  [[nodiscard]] Address shared_pointer(const Argument& argument) const;
  // In the space that the opcode names.
  [[nodiscard]] Address pointer(const Argument& argument) const;

  // Each access to memory goes through this first.
  void* access(Address address, std::size_t bytes, Operation operation) const;
  void require_alignment(Address address, std::size_t alignment) const;

  template <class T>
  [[nodiscard]] Meeting meet_warp(const T& offer) const {
    static_assert(sizeof offer <= kLaneSlotBytes);
    return block.meet(&offer, sizeof offer, warp_mask(), thread.site.from);
  }
  void sync_warp() const { block.meet(this, 0, warp_mask(), thread.site.from); }
  [[nodiscard]] int lane() const { return thread.lane % 32; }
  // The lane that runs first after this meeting, and so can work for the others.
  [[nodiscard]] static bool leads(const Meeting& meeting) {
    return meeting.lane == std::countr_zero(meeting.present);
  }

  // Skips the case, as the instruction or this form of it is not emulated.
  [[noreturn]] void decline() const;

 private:
  [[nodiscard]] std::uint64_t warp_mask() const {
    return std::uint64_t{UINT32_MAX} << (thread.lane - lane());
  }
  [[nodiscard]] Bits special(const std::string& name) const;

  std::span<const AsmOperand> operands_;
};

inline void do_nothing(Step& /*step*/) {}

}  // namespace gemmlab::cpu
