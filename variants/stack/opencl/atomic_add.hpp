// OpenCL C has no atomic add for floating point, so it is a loop around a compare-and-swap.
#pragma once

#include <string>

inline const std::string kAtomicAdd = R"(
#ifdef F64
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
typedef ulong Word;
#define swap_if(to, seen, next) atom_cmpxchg(to, seen, as_ulong(next))
#define value_of as_double
#else
typedef uint Word;
#define swap_if(to, seen, next) atomic_cmpxchg(to, seen, as_uint(next))
#define value_of as_float
#endif

void add_atomically(global T* address, T value) {
  volatile global Word* word = (volatile global Word*)address;
  Word seen, now = *word;
  do {
    seen = now;
    now = swap_if(word, seen, value_of(seen) + value);
  } while (now != seen);
})";
