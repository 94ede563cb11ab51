// For variants that are host code, on the cpu backend. They set `.host = true`.
#pragma once

#include <gemmlab/operands.hpp>
#include <gemmlab/variant.hpp>

namespace gemmlab::host {

// Calls work(0) to work(threads - 1), each on a thread of its own, and waits for them all.
GEMMLAB_EXPORT Cycles run_team(int threads, const std::function<void(int thread)>& work);

// A launch that calls work(operands, thread) on each thread of a team, and counts its cycles.
template <class Operands, class Work>
Launch<Operands> team_launch(int threads, Work work) {
  const auto latest = std::make_shared<Cycles>();
  return {.run =
              [=](const Operands& operands, hipStream_t) {
                *latest = run_team(threads, [&](int thread) { work(operands, thread); });
              },
          .cycles = [latest] { return *latest; }};
}

// Where part `part` of `parts` nearly equal ones starts.
constexpr int start_of_part(int count, int part, int parts) {
  return static_cast<int>(std::int64_t{count} * part / parts);
}

// Rows are dealt round-robin, as on a Snitch cluster: a thread gets every `threads`-th, through
// longer pitches. It may get none.
template <class Operands>
Operands dealt_rows(Operands g, int thread, int threads) {
  g.m = g.m / threads + (thread < g.m % threads ? 1 : 0);
  if (g.m == 0) return g;
  g.a += thread * g.lda;
  g.c += thread * g.ldc;
  g.lda *= threads;
  g.ldc *= threads;
  return g;
}

}  // namespace gemmlab::host
