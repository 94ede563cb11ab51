// Runs a stack on the host's threads, with a library's product for one entry.
#pragma once

#include <gemmlab/host.hpp>

namespace stacks {

// Each block of C belongs to one thread, so the stack need not be sorted and nothing is locked.
// Dealing them out by a hash balances the threads as well.
template <class T, class Multiply>
gemmlab::Launch<gemmlab::Stack<T>> host_launch(const gemmlab::Params& params, Multiply multiply) {
  const int threads = params["threads"];
  return gemmlab::host::team_launch<gemmlab::Stack<T>>(
      threads, [=](const gemmlab::Stack<T>& s, int thread) {
        for (int at = 0; at < s.size; ++at) {
          const gemmlab::StackEntry& entry = s.entries[at];
          const std::uint64_t hash = entry.c * 0x9E3779B97F4A7C15 >> 32;
          if (static_cast<int>(hash * threads >> 32) == thread)
            multiply(s.a + entry.a - 1, s.b + entry.b - 1, s.c + entry.c - 1);
        }
      });
}

// `transpose(to, from)` works out of place.
template <class T, class OutOfPlace>
gemmlab::Launch<gemmlab::Transpose<T>> host_transposes(const gemmlab::Params& params,
                                                       OutOfPlace transpose) {
  const int threads = params["threads"];
  return gemmlab::host::team_launch<gemmlab::Transpose<T>>(
      threads, [=](const gemmlab::Transpose<T>& t, int thread) {
        T copy[gemmlab::kLongestBlockSide * gemmlab::kLongestBlockSide];
        const int end = gemmlab::host::start_of_part(t.size, thread + 1, threads);
        for (int at = gemmlab::host::start_of_part(t.size, thread, threads); at < end; ++at) {
          std::memcpy(copy, t.blocks + t.offsets[at], sizeof(T) * t.m * t.n);
          transpose(t.blocks + t.offsets[at], copy);
        }
      });
}

}  // namespace stacks
