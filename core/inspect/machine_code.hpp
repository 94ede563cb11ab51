// A compiled kernel, in terms that AMD's and NVIDIA's tools both give.
#pragma once

#include <optional>

#include "support/source_lines.hpp"

namespace gemmlab {

struct Instruction {
  std::string text, opcode;
  SourcePlace place;
  std::optional<std::size_t> target = {};  // the index of the instruction that it may branch to
  bool falls_through = true;
};

struct MachineCode {
  std::string symbol;
  int registers = 0;  // a lane's vector registers, AMD's accumulation registers included
  int accumulation_registers = 0, scalar_registers = 0;
  int shared_bytes = 0, scratch_bytes = 0, spills = 0;
  int most_threads = 0;  // from its launch bounds
  std::vector<Instruction> instructions;
  // Those that it is launched with. The compiler asks for more than it uses, to limit its waves.
  int reserved_registers = 0;
};

// Each runs the disassemblers that go with `compiler`.
std::vector<MachineCode> read_amd_code(const fs::path& code_object, const fs::path& compiler);
std::vector<MachineCode> read_nvidia_code(const fs::path& cubin, const fs::path& compiler);

}  // namespace gemmlab
