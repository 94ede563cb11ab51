#include "plan/config.hpp"

#include "plan/keys.hpp"
#include "plan/own_matrices.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"

namespace gemmlab {
namespace {

// An upper layer's m, n or k must remove a lower layer's `shapes`, which would otherwise win.
void overlay(Layer& merged, const Layer& above) {
  if (above.contains("n") || above.contains("m") || above.contains("k")) merged.erase("shapes");
  for (const auto& [key, items] : above) merged[key] = items;
}

Config understand(const Layer& merged, const Layer& flags) {
  throw_if_interrupted();
  Config config;
  for (const auto& [key, items] : flags) config.flagged.insert(key);
  for (const auto& [key, items] : merged) {
    config.given[key] = items.at(0).where;
    apply_key(config, key, items);
  }
  return config;
}

}  // namespace

Config make_config(const Layers& layers, bool without_gpu, const Layer& one_case) {
  // A mistake is reported even where a layer above hides it, or on a machine that skips its layer.
  understand(layers.file, {});
  understand(layers.without_gpu, {});
  Layer merged = layers.file;
  overlay(merged, one_case);
  if (without_gpu) overlay(merged, layers.without_gpu);
  overlay(merged, layers.flags);
  // A case is written for one kernel, so its values count as flags, which also apply to users'
  // kernels.
  Layer binding = layers.flags;
  binding.insert(one_case.begin(), one_case.end());
  Config config = understand(merged, binding);
  if (layers.own_matrices) fit_to(config, *layers.own_matrices);
  if (config.task_count() > kMostCases) {
    const std::string& where = merged
                                   .at(merged.contains("shapes") ? "shapes"
                                       : merged.contains("n")    ? "n"
                                                                 : merged.begin()->first)[0]
                                   .where;
    throw InputError("{}: the lists multiply out to {:.0f} cases a kernel, over the limit of {}",
                     where, config.task_count(), kMostCases);
  }
  return config;
}

}  // namespace gemmlab
