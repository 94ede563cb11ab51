// The keys that a config file and the flags share.
#pragma once

#include <functional>

#include "plan/config.hpp"

namespace gemmlab {

struct ConfigKey {
  // Where in a file it may stand.
  enum class Scope : std::uint8_t { kAnywhere, kOutsideCases, kTopLevel };

  std::string name, value_name, help;
  // Empty for a key that stands for a parameter.
  std::function<void(Config&, const Items&)> apply = {};
  bool is_main = false;    // it is among the main options in the help
  bool is_single = false;  // it takes one value, not a list
  bool is_switch = false;
  Scope scope = Scope::kAnywhere;
  Strings choices = {};  // that a shell offers
};

// In the order of the help. The settings are among them.
const std::vector<ConfigKey>& config_keys();
// Null for a parameter, and for the keys that only give a file its structure.
const ConfigKey* find_key(const std::string& name);

// Keys may be typed in any case, and with hyphens for underscores.
std::string normalised_key(const Item& typed);
// The layer's key for one that a person typed. Throws if there is none.
std::string canonical_key(const Item& typed);
std::string param_key(const Item& name);

// Throws InputError for a value that the key cannot take.
void apply_key(Config& config, const std::string& key, const Items& items);

}  // namespace gemmlab
