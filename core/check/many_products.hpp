// The verdict on many products at once: those of a batch, or the blocks of a stack.
#pragma once

#include "check/verdict.hpp"

namespace gemmlab {

// If any are wrong, the fault is that of the first, and `errors` counts them.
struct FindingAmongMany : Finding {
  std::size_t first_wrong = 0;
};

// Every entry of each is covered, and a few also get the comparison in extended precision.
// visit(index, use) returns use(product, c) for one of them, or a finding of its own.
template <class Visit>
FindingAmongMany judge_many(std::size_t count, std::size_t cost_of_each, std::uint64_t seed,
                            const Suspect& suspect, Visit visit) {
  constexpr std::size_t kSampled = 16;
  const auto fully = [&](std::size_t index) {
    return visit(index, [&](const auto& product, const auto& c) {
      return judge(product, c, seed, index == suspect.block ? suspect : Suspect());
    });
  };
  std::vector<char> is_doubted(count);
  parallel_for(count, cost_of_each, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      const Finding quick = visit(index, [](const auto& product, const auto& c) {
        return Finding{has_no_wrong_line(product, c) ? "" : "a line"};
      });
      is_doubted[index] = quick.fault.empty() ? 0 : 1;
    }
  });
  const auto doubted = static_cast<std::size_t>(std::ranges::count(is_doubted, 1));
  const auto is_chosen = [&](std::size_t index) {
    return is_doubted[index] != 0 || index == suspect.block || index % (count / kSampled + 1) == 0;
  };
  FindingAmongMany worst;
  for (std::size_t index = 0; index < count; ++index) {
    if (!is_chosen(index)) continue;
    Finding finding = fully(index);
    if (!finding.fault.empty()) {
      finding.errors = std::max<std::size_t>(doubted, 1);
      return {finding, index};
    }
    if (finding.accuracy.error_rms >= worst.accuracy.error_rms) worst = {finding};
  }
  return worst;
}

}  // namespace gemmlab
