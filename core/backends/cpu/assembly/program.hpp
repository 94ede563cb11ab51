// The text of one asm statement, parsed. PTX and AMD's assembly have the same form here.
#pragma once

#include <algorithm>
#include <gemmlab/compat/cpu/assembly.hpp>
#include <span>
#include <string>
#include <vector>

#include "backends/cpu/assembly/numbers.hpp"

namespace gemmlab::cpu {

struct Argument {
  enum class Kind : std::uint8_t {
    kOperand,   // of the asm statement
    kRegister,  // that the assembly declares
    kInteger,
    kReal,
    kName,  // a label, a special register, `_`, or one of AMD's modifiers with its value
    kList,  // {a, b}, [a, b] or a|b
    kSum,
    kProduct,
    kNot
  };
  Kind kind = Kind::kName;
  Bits number = 0;  // the index, or the constant's bits
  bool is_predicate = false;
  std::string name = {};
  std::vector<Argument> items = {};
};

class Step;
using Handler = void (*)(Step&);

struct Instruction {
  std::string opcode;     // with all its parts
  Handler run = nullptr;  // null if it is not emulated
  std::string_view name;  // of its row in the table of opcodes
  std::vector<std::string> modifiers;
  std::vector<Format> formats;
  int m = 0, n = 0, k = 0;  // of a matrix instruction
  std::optional<Argument> guard;
  std::vector<Argument> arguments;
  std::size_t target = 0;  // of a branch

  [[nodiscard]] bool has(std::string_view modifier) const {
    return std::ranges::find(modifiers, modifier) != modifiers.end();
  }
};

using Program = std::vector<Instruction>;

// AMD's m0 is the first register.
inline constexpr Bits kRegisterM0 = 0;

Program parse_assembly(std::string_view text, std::span<const AsmOperand> operands);

// One row of a table of instructions. An instruction with a modifier that is neither listed here
// nor a mere hint is not emulated, so that none is ever ignored by mistake.
struct Opcode {
  std::string_view names;  // separated by spaces. One that ends in * is a prefix
  Handler run;
  std::size_t fewest_arguments = 0, fewest_formats = 0;
  std::string_view modifiers = {};
};

std::span<const Opcode> arithmetic_opcodes();
std::span<const Opcode> memory_opcodes();
std::span<const Opcode> barrier_opcodes();
std::span<const Opcode> bulk_copy_opcodes();
std::span<const Opcode> warp_opcodes();
std::span<const Opcode> wgmma_opcodes();
std::span<const Opcode> amd_opcodes();

std::vector<std::string_view> parts_of(std::string_view text, char separator);
// Fills in all that follows from the opcode.
void decode(Instruction& instruction);

}  // namespace gemmlab::cpu
