// Neighbouring entries, aligned so that the compiler moves them with the widest loads and stores.
#pragma once

#include <algorithm>
#include <cstddef>

namespace gemmlab {

template <class T, int Count>
struct alignas(std::min<std::size_t>(16, Count * sizeof(T))) EntryRun {
  T at[Count];
};

}  // namespace gemmlab
