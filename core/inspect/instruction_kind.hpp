// What an instruction does, from its opcode. AMD's are lower case and NVIDIA's upper case.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gemmlab {

enum class InstructionKind : std::uint8_t {
  kMatrix,
  kMultiplyAdd,
  kVector,
  kScalar,
  kGlobal,
  kShared,
  kScratch,
  kWait,
  kBarrier,
  kBranch,
  kOther
};

inline constexpr std::array<const char*, 11> kInstructionKindNames{
    "matrix",  "multiply_add", "other_vector", "scalar", "global_memory", "shared_memory",
    "scratch", "wait",         "barrier",      "branch", "other"};

InstructionKind kind_of(std::string_view opcode);

// The cycles for which an instruction holds an AMD SIMD. For a matrix instruction they depend on
// its shape. Any other takes four, as a wave of 64 runs on 16 lanes. That counts scalar
// instructions and waits too, though they can issue beside another wave's work.
int amd_issue_cycles(std::string_view opcode);

}  // namespace gemmlab
