#include "plan/keys.hpp"

#include <climits>

#include "backends/traits.hpp"
#include "plan/device_choice.hpp"
#include "plan/kernel_keys.hpp"
#include "plan/key_values.hpp"
#include "problems/problem.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

using Scope = ConfigKey::Scope;
constexpr int kMostRepetitions = 100'000;

ConfigKey leading(ConfigKey key) {
  key.is_main = true;
  return key;
}

ConfigKey offering(Strings choices, ConfigKey key) {
  key.choices = std::move(choices);
  return key;
}

ConfigKey single_key(const char* name, const char* value_name, std::string help, Scope scope,
                     void (*apply)(Config&, const Item&)) {
  return {
      .name = name,
      .value_name = value_name,
      .help = std::move(help),
      .apply = [=](Config& config, const Items& items) { apply(config, only_item(items, name)); },
      .is_single = true,
      .scope = scope};
}

ConfigKey size_key(const char* name, const char* help, std::vector<int> Config::* sizes) {
  return leading({name, "SIZES", help, [=](Config& config, const Items& items) {
                    config.*sizes = without_repeats(parse_integers(items, name, 1, INT_MAX));
                  }});
}

ConfigKey setting_key(const Setting& setting) {
  const std::string help = replaced(setting.help, "{choices}", joined(setting.choices));
  return {.name = setting.name,
          .value_name = setting.is_switch() ? "true|false" : setting.value_name,
          .help = setting.is_problems_own() ? joined(setting.problems) + ": " + help : help,
          .apply =
              [&setting](Config& config, const Items& items) {
                config.settings[setting.name] = parse_setting(setting, items);
              },
          .is_switch = setting.is_switch(),
          .choices = setting.choices};
}

void apply_variants(Config& config, const Items& items) {
  for (const Item& item : items) {
    item.text.starts_with('!') ? config.left_out.push_back({item.text.substr(1), item.where})
                               : config.variants.push_back(item);
  }
}

void apply_shapes(Config& config, const Items& items) {
  config.shapes = parse_each(items, parse_shape);
}
void apply_dtypes(Config& config, const Items& items) {
  config.dtypes = parse_each(items, parse_dtype);
}
void apply_device(Config& config, const Item& item) { config.device = item; }

void apply_repetitions(Config& config, const Item& item) {
  config.protocol.repetitions =
      lowercase(item.text) == "auto"
          ? Protocol::kAuto
          : static_cast<int>(parse_integer(item, "repetitions", 1, kMostRepetitions));
}

void apply_warmup(Config& config, const Item& item) {
  config.protocol.warmup = static_cast<int>(parse_integer(item, "warmup", 0, kMostRepetitions));
}

void apply_seed(Config& config, const Item& item) {
  config.seed = parse_integer(item, "seed", 0, (std::int64_t{1} << 53) - 1);
}

void apply_draw(Config& config, const Item& item) {
  config.protocol.draw = parse_integer(item, "draw", 0, (std::int64_t{1} << 53) - 1);
}

void apply_timeout(Config& config, const Item& item) {
  config.protocol.timeout = parse_number(item, "timeout");
  if (config.protocol.timeout <= 0)
    throw InputError("{}: timeout must be above 0 seconds, not {}", item.where, shown(item.text));
}

Strings arch_names() {
  Strings names;
  for (const Arch& arch : kArchs) names.emplace_back(arch.name);
  return names;
}

void apply_arch(Config& config, const Item& item) {
  config.arch = parse_choice(item, "arch", arch_names());
}

void apply_problem(Config& config, const Item& item) {
  config.problem = parse_choice(item, "problem", problem_names());
}

std::vector<ConfigKey> make_keys() {
  std::vector<ConfigKey> keys{
      leading({"variants", "GLOBS", "Kernels to run, as in 'matmul_*,vendor' (default: all)",
               apply_variants}),
      size_key("n", "Columns of C: a list, 256..4096..256 or 256..8192*2 (1024; 256 on the CPU)",
               &Config::n),
      size_key("m", "Rows of C (default: n)", &Config::m),
      size_key("k", "Length of each sum (default: n)", &Config::k),
      leading({"shapes", "MxNxK", "Whole shapes, in place of n, m and k", apply_shapes}),
      leading(offering(
          ElementType::names(),
          {"dtype", "TYPES", listed(ElementType::names(), "or") + " (" + ElementType().name() + ")",
           apply_dtypes})),
      leading(
          offering(kinds_of_device(),
                   single_key("device", "DEVICE", "auto, gpu, cpu, hip:1, cuda:0, opencl:0 (auto)",
                              Scope::kTopLevel, apply_device))),
      leading({"block", "VALUES", "Threads along each side of a block"}),
      leading({"tile", "VALUES", "Entries of C along each side of a block's tile"}),
      leading(single_key("repetitions", "COUNT", "Timed launches, or auto (20)",
                         Scope::kOutsideCases, apply_repetitions)),
      single_key("warmup", "COUNT", "Untimed launches before them (2)", Scope::kOutsideCases,
                 apply_warmup)};
  for (const Setting& setting : all_settings()) {
    if (!setting.is_problems_own()) keys.push_back(setting_key(setting));
  }
  keys.insert(
      keys.end(),
      {{.name = "inputs_from",
        .value_name = "A.npy,B.npy",
        .help = "Your own matrices, or one .npz file with both",
        .apply = [](Config& config, const Items& items) { config.inputs_from = items; },
        .scope = Scope::kTopLevel},
       single_key("seed", "NUMBER", "Picks the input data (1)", Scope::kAnywhere, apply_seed),
       single_key("draw", "NUMBER", "Repeats the inputs of a launch that failed, from its record",
                  Scope::kOutsideCases, apply_draw),
       single_key("timeout", "SECONDS", "The limit for one case (120)", Scope::kOutsideCases,
                  apply_timeout),
       offering(arch_names(),
                single_key("arch", "ARCH",
                           "The GPU to emulate or inspect for (gfx942; sm_90 for a .cu file)",
                           Scope::kOutsideCases, apply_arch)),
       offering(problem_names(),
                single_key("problem", "NAME",
                           joined(problem_names()) + " (that of the variants, or gemm)",
                           Scope::kAnywhere, apply_problem))});
  for (const Setting& setting : all_settings()) {
    if (setting.is_problems_own()) keys.push_back(setting_key(setting));
  }
  return keys;
}

}  // namespace

const std::vector<ConfigKey>& config_keys() {
  static const std::vector<ConfigKey> keys = make_keys();
  return keys;
}

const ConfigKey* find_key(const std::string& name) {
  const auto found = std::ranges::find(config_keys(), name, &ConfigKey::name);
  return found == config_keys().end() ? nullptr : &*found;
}

std::string normalised_key(const Item& typed) {
  return replaced(lowercase(trimmed(typed.text)), "-", "_");
}

std::string canonical_key(const Item& typed) {
  std::string key = normalised_key(typed);
  if (key == "variant" || key == "shape") key += 's';
  if (key == "kernels") key.pop_back();
  if (is_geometry(key)) return param_key(typed);
  if (const KernelKey* found = find_kernel_key(key)) return found->name;
  Strings known{"params", "without_gpu", "cases", "kernel", "plugin"};
  for (const ConfigKey& entry : config_keys()) known.push_back(entry.name);
  for (const KernelKey& entry : kernel_keys()) known.push_back(entry.name);
  if (contains(known, key)) return key;
  throw InputError("{}: unknown key {}{}", typed.where, shown(typed.text), suggestion(key, known));
}

std::string param_key(const Item& name) {
  return std::string(kParamPrefix) + parse_param_name(name);
}

void apply_key(Config& config, const std::string& key, const Items& items) {
  if (!key.starts_with(kParamPrefix)) return find_key(key)->apply(config, items);
  const std::string name = key.substr(kParamPrefix.size());
  config.params[name] = {
      without_repeats(parse_integers(items, name, is_geometry(name) ? 1 : 0, INT_MAX)),
      items[0].where, config.flagged.contains(key)};
}

}  // namespace gemmlab
