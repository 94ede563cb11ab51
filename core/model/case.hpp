// A case is one setup on one task, and gives one result.
#pragma once

#include <numeric>

#include "model/kernel.hpp"

namespace gemmlab {

// Combines two sets of limits. If both name architectures, those of the first are kept.
inline Limits tightened(Limits limits, const Limits& more) {
  for (const auto multiple :
       {&Limits::m_multiple, &Limits::n_multiple, &Limits::k_multiple, &Limits::pitch_multiple})
    limits.*multiple = static_cast<int>(std::min<std::int64_t>(
        std::lcm<std::int64_t>(limits.*multiple, more.*multiple), INT32_MAX));
  for (const auto rule :
       {&Limits::square, &Limits::dense, &Limits::product_only, &Limits::adds_only,
        &Limits::no_alpha, &Limits::no_beta, &Limits::real_scalars})
    limits.*rule = limits.*rule || more.*rule;
  if (limits.archs.empty()) limits.archs = more.archs;
  return limits;
}

// A kernel with one value for each parameter, in one element type.
struct Setup {
  const Kernel* kernel = nullptr;
  ElementType dtype = {};
  ParamValues params = {};
  std::string refusal = {};  // why it is skipped at every size
  BuiltModule module = {};
  Cause cause_of_refusal = Cause::kUsual;

  // The limits that its module does not know of.
  [[nodiscard]] Limits added_limits() const {
    const Multiples stated = kernel->spec.multiples.value_or(Multiples());
    const int tile =
        kernel->invocation.needs_whole_tiles && params.contains("tile") ? params.at("tile") : 1;
    return tightened(tightened(kernel->added_limits, {stated.m, stated.n, stated.k, stated.pitch}),
                     {tile, tile, tile});
  }

  [[nodiscard]] Limits limits() const { return tightened(kernel->limits, added_limits()); }

  // "matmul_fast tile=32"
  [[nodiscard]] std::string name() const {
    return params.empty() ? kernel->name : kernel->name + " " + describe(params);
  }
};

// The cases that are timed together.
struct Group {
  Task task;
  std::vector<Setup> setups;
};

}  // namespace gemmlab
