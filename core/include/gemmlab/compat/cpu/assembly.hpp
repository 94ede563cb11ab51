// Inline assembly for NVIDIA and AMD, which backends/cpu/assembly/ interprets. compile/rewrite.cpp
// turns each asm statement into a call of run_assembly.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "language.hpp"

namespace gemmlab::cpu {

struct AsmOperand {
  const char* constraint;  // after the operand's [name], if it has one
  void* place;             // null for a scalar input
  mutable std::uint64_t value;
  unsigned bytes;
};

template <class T>
GEMMLAB_UNWATCHED_ AsmOperand asm_output(const char* constraint, T& variable) {
  return {constraint, static_cast<void*>(const_cast<std::remove_cv_t<T>*>(&variable)), 0,
          sizeof variable};
}

template <class T>
  requires std::is_scalar_v<T>
GEMMLAB_UNWATCHED_ AsmOperand asm_input(const char* constraint, T scalar) {
  std::uint64_t bits = 0;
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    bits = static_cast<std::uint64_t>(scalar);
  } else if constexpr (std::is_pointer_v<T>) {
    bits = reinterpret_cast<std::uintptr_t>(scalar);
  } else {
    __builtin_memcpy(&bits, &scalar, sizeof scalar);
  }
  return {constraint, nullptr, bits, sizeof(T)};  // NOLINT(bugprone-sizeof-expression)
}

template <class T>
  requires(!std::is_scalar_v<std::decay_t<T>>)
GEMMLAB_UNWATCHED_ AsmOperand asm_input(const char* constraint, const T& vector) {
  return asm_output(constraint, vector);
}

GEMMLAB_CPU_API void run_assembly(const char* text, std::initializer_list<AsmOperand> operands = {},
                                  const char* file = __builtin_FILE(), int line = __builtin_LINE());

// For gemmlab's own headers. `text` has one result, and then the inputs.
template <class Result, class... Inputs>
Result result_of(const char* text, const Inputs&... inputs) {
  Result result{};
  run_assembly(text, {asm_output("=", result), asm_input("", inputs)...}, nullptr, 0);
  return result;
}

// The same with no result.
template <class... Inputs>
void execute(const char* text, const Inputs&... inputs) {
  run_assembly(text, {asm_input("", inputs)...}, nullptr, 0);
}

}  // namespace gemmlab::cpu

inline std::size_t __cvta_generic_to_shared(const void* pointer) {
  return gemmlab::cpu::result_of<std::size_t>("cvta.to.shared.u64 %0, %1;", pointer);
}
inline void* __cvta_shared_to_generic(std::size_t address) {
  return gemmlab::cpu::result_of<void*>("cvta.shared.u64 %0, %1;", address);
}
inline std::size_t __cvta_generic_to_global(const void* pointer) {
  return reinterpret_cast<std::size_t>(pointer);
}
inline unsigned __isShared(const void* pointer) {
  return gemmlab::cpu::result_of<unsigned>("isspacep.shared %0, %1;", pointer);
}
