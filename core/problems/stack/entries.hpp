// The stack that DBCSR's benchmark makes: random blocks of A and B, in runs that share a C.
#pragma once

#include <gemmlab/operands.hpp>

#include "problems/stack/blocks.hpp"

namespace gemmlab {

// The entries hold the numbers of blocks, from 0. The length of a run varies around stack_size /
// nc, by up to 4 less than that average. Its mean is half an entry too short, so the last block of
// C takes the many entries that are left.
inline std::vector<StackEntry> make_entries(const Task& task) {
  const RandomField random = RandomField(task.seed).branch(7);
  const RandomField runs = random.branch(0), of_a = random.branch(1), of_b = random.branch(2);
  const auto size = static_cast<std::size_t>(task.settings.stack_size);
  const int na = task.settings.na, nb = task.settings.nb, nc = task.settings.nc;
  const int average = static_cast<int>(size) / nc;
  const int imbalance = std::max(1, average - 4);
  std::vector<StackEntry> entries;
  for (int c = 0; entries.size() < size; ++c) {
    const std::size_t run = c + 1 == nc ? size : average - imbalance + runs.below(2 * imbalance, c);
    for (const std::size_t end = std::min(size, entries.size() + run); entries.size() < end;) {
      entries.push_back({static_cast<int>(of_a.below(na, entries.size())),
                         static_cast<int>(of_b.below(nb, entries.size())), c});
    }
  }
  if (!task.settings.sorted) shuffle(entries, random.branch(3));
  return entries;
}

}  // namespace gemmlab
