#include "inspect/main_loop.hpp"

#include <algorithm>

#include "inspect/instruction_kind.hpp"

namespace gemmlab {
namespace {

using Body = std::vector<std::size_t>;
using Edges = std::vector<Body>;

// Everything that can be reached from `starts` without going on from `wall`.
std::vector<bool> reachable(const Edges& edges, Body starts, std::size_t wall) {
  std::vector<bool> seen(edges.size());
  while (!starts.empty()) {
    const std::size_t at = starts.back();
    starts.pop_back();
    if (seen[at]) continue;
    seen[at] = true;
    if (at != wall) starts.insert(starts.end(), edges[at].begin(), edges[at].end());
  }
  return seen;
}

// Loops are found by control flow, not by address, because compilers move their rare paths out of
// line.
std::vector<Body> loops_in(const std::vector<Instruction>& code) {
  Edges next(code.size());
  Edges previous(code.size());
  std::map<std::size_t, Body> latches_of;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at].falls_through && at + 1 < code.size()) next[at].push_back(at + 1);
    if (const auto target = code[at].target) next[at].push_back(*target);
    for (const std::size_t to : next[at]) {
      previous[to].push_back(at);
      if (to <= at) latches_of[to].push_back(at);
    }
  }
  std::vector<Body> loops;
  for (const auto& [head, latches] : latches_of) {
    const std::vector<bool> after_head = reachable(next, {head}, latches.back());
    const std::vector<bool> before_latch = reachable(previous, latches, head);
    Body& body = loops.emplace_back();
    for (std::size_t at = 0; at < code.size(); ++at) {
      if (after_head[at] && before_latch[at]) body.push_back(at);
    }
  }
  return loops;
}

// Any matrix instruction outweighs the multiply-adds of an epilogue or an index.
std::size_t work_in(const Body& body, const std::vector<Instruction>& code) {
  std::size_t work = 0;
  for (const std::size_t at : body) {
    const InstructionKind kind = kind_of(code[at].opcode);
    work += kind == InstructionKind::kMatrix ? 1024 : kind == InstructionKind::kMultiplyAdd ? 1 : 0;
  }
  return work;
}

}  // namespace

std::vector<std::size_t> find_main_loop(const std::vector<Instruction>& code) {
  std::vector<std::pair<std::size_t, Body>> loops;
  for (Body& body : loops_in(code)) loops.emplace_back(work_in(body, code), std::move(body));
  const std::pair<std::size_t, Body>* best = nullptr;
  for (const auto& loop : loops) {
    // An inner loop with a small part of the work is a remainder or a wait, not the main loop.
    const bool is_outer = std::ranges::any_of(loops, [&](const auto& inner) {
      return inner.second.size() < loop.second.size() && 3 * inner.first > loop.first &&
             std::ranges::includes(loop.second, inner.second);
    });
    if (!is_outer && loop.first > (best != nullptr ? best->first : 0)) best = &loop;
  }
  return best != nullptr ? best->second : Body{};
}

}  // namespace gemmlab
