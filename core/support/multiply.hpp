// How lists multiply out.
#pragma once

#include <utility>
#include <vector>

namespace gemmlab {

// Replaces each item of `all` with one copy for each of `values`, which `set(copy, value)` fills
// in.
template <class T, class Values, class Set>
void multiply(std::vector<T>& all, const Values& values, Set set) {
  std::vector<T> next;
  for (T partial : all) {
    for (const auto& value : values) {
      set(partial, value);
      next.push_back(partial);
    }
  }
  all = std::move(next);
}

}  // namespace gemmlab
