// An asm statement that nvcc compiles and the cpu backend interprets. A file that is compiled on
// demand can simply use asm, but the shipped kernels are built without being rewritten.
#pragma once

#include <hip/hip_runtime.h>

#define GEMMLAB_OPERANDS_(...) __VA_ARGS__

// `outputs` and `inputs` are lists in brackets.
#ifdef GEMMLAB_BACKEND_CPU_
#define GEMMLAB_HAS_PTX_(architecture) 1
#define GEMMLAB_OUT_ ::gemmlab::cpu::asm_output
#define GEMMLAB_IN_ ::gemmlab::cpu::asm_input
#define GEMMLAB_PTX_(text, outputs, inputs) \
  ::gemmlab::cpu::run_assembly(text, {GEMMLAB_OPERANDS_ outputs, GEMMLAB_OPERANDS_ inputs})
#else
#define GEMMLAB_HAS_PTX_(architecture) (__CUDA_ARCH__ >= (architecture))
#define GEMMLAB_OUT_(constraint, variable) constraint(variable)
#define GEMMLAB_IN_(constraint, value) constraint(value)
#define GEMMLAB_PTX_(text, outputs, inputs) \
  asm volatile(text : GEMMLAB_OPERANDS_ outputs : GEMMLAB_OPERANDS_ inputs)
#endif
