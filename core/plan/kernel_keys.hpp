// The keys and flags that say how a user's file is built and called.
#pragma once

#include "model/kernel_spec.hpp"
#include "plan/layer.hpp"
#include "support/files.hpp"

namespace gemmlab {

struct KernelKey {
  std::string name;
  Strings other_names;
  std::string flags, value_name, help;
  // Adds one value of the key to `spec`. Relative paths start from `folder`.
  void (*add)(KernelSpec& spec, const Item& item, const fs::path& folder);
};

const std::vector<KernelKey>& kernel_keys();
// Finds a key by any of its names. Returns null if there is none.
const KernelKey* find_kernel_key(const std::string& name);

// `above` adds its include folders and macros to those of `spec`, and replaces the rest.
KernelSpec overlaid(KernelSpec spec, const KernelSpec& above);
// The flags that give this spec, from --kernel on.
Strings flags_for(const KernelSpec& spec);

}  // namespace gemmlab
