// Compiles a kernel once for each entry of a constant list.
#pragma once

#include <cstddef>

namespace tiles {

// Returns use.operator()<List[index]>().
template <const auto& List, std::size_t First = 0, class Use>
auto with_choice(std::size_t index, const Use& use) {
  if constexpr (First + 1 < List.size()) {
    if (index != First) return with_choice<List, First + 1>(index, use);
  }
  return use.template operator()<List[First]>();
}

}  // namespace tiles
