#include "plan/config.hpp"

#include <algorithm>
#include <cctype>
#include <climits>

#include "backends/arch.hpp"
#include "plan/values.hpp"
#include "problems/inputs.hpp"
#include "support/errors.hpp"
#include "support/machine.hpp"

namespace gemmlab {
namespace {

constexpr int kMostRepetitions = 100'000;
constexpr int kMostPad = 1 << 20;
constexpr int kMostThreads = 1024;

template <class T>
std::vector<T> without_repeats(std::vector<T> values) {
  std::set<T> seen;
  std::erase_if(values, [&](const T& value) { return !seen.insert(value).second; });
  return values;
}

template <class Parse>
auto parse_each(const Items& items, Parse parse) {
  std::vector<decltype(parse(items[0]))> values;
  for (const Item& item : items) values.push_back(parse(item));
  return without_repeats(std::move(values));
}

// The range keeps every kind of input clear of overflow and underflow, in f32 too.
std::vector<double> parse_scalars(const Items& items, const std::string& key) {
  return parse_each(items, [&](const Item& item) {
    const double value = parse_number(item, key);
    if (value == 0 || (std::fabs(value) >= 1e-9 && std::fabs(value) <= 1e9)) return value + 0.0;
    throw InputError("{}: {} must be 0, or between 1e-9 and 1e9 in size, not {}", item.where, key,
                     shown(item.text));
  });
}

std::vector<int> parse_threads(Items items) {
  for (Item& item : items) {
    if (lowercase(item.text) == "all")
      item.text = std::to_string(std::min<std::size_t>(usable_cores(), kMostThreads));
  }
  return without_repeats(parse_integers(items, "threads", 1, kMostThreads));
}

Strings arch_names() {
  Strings names;
  for (const Arch& arch : kArchs) names.emplace_back(arch.name);
  return names;
}

void apply_protocol_key(Protocol& protocol, const std::string& key, const Item& item) {
  if (key == "warmup") {
    protocol.warmup = static_cast<int>(parse_integer(item, key, 0, kMostRepetitions));
  } else if (key == "repetitions") {
    protocol.repetitions = lowercase(item.text) == "auto"
                               ? Protocol::kAuto
                               : static_cast<int>(parse_integer(item, key, 1, kMostRepetitions));
  } else {
    protocol.timeout = parse_number(item, key);
    if (protocol.timeout <= 0)
      throw InputError("{}: timeout must be above 0 seconds, not {}", item.where, shown(item.text));
  }
}

void apply_variants(Config& config, const Items& items) {
  for (const Item& item : items) {
    item.text.starts_with('!') ? config.left_out.push_back({item.text.substr(1), item.where})
                               : config.variants.push_back(item);
  }
}

void apply_key(Config& config, const std::string& key, const Items& items) {
  const auto integers = [&](const std::string& name, int least, int most) {
    return without_repeats(parse_integers(items, name, least, most));
  };
  const auto choices = [&](const Strings& known) {
    return parse_each(items, [&](const Item& item) { return parse_choice(item, key, known); });
  };
  if (key.starts_with(kParamPrefix)) {
    const std::string name = key.substr(kParamPrefix.size());
    config.params[name] = {integers(name, name == "block" || name == "tile" ? 1 : 0, INT_MAX),
                           items[0].where, config.flagged.contains(key)};
  }
  if (key == "device") config.device = only_item(items, key);
  if (key == "problem") config.problem = parse_choice(only_item(items, key), key, problem_names());
  if (key == "arch") config.arch = parse_choice(only_item(items, key), key, arch_names());
  if (key == "dtype") config.dtypes = parse_each(items, parse_dtype);
  if (key == "m") config.m = integers(key, 1, INT_MAX);
  if (key == "n") config.n = integers(key, 1, INT_MAX);
  if (key == "k") config.k = integers(key, 1, INT_MAX);
  if (key == "shapes") config.shapes = parse_each(items, parse_shape);
  if (key == "alpha") config.alphas = parse_scalars(items, key);
  if (key == "beta") config.betas = parse_scalars(items, key);
  if (key == "pad") config.pads = integers(key, 0, kMostPad);
  if (key == "batch") config.batches = integers(key, 1, kMostRepetitions);
  if (key == "threads") config.threads = parse_threads(items);
  if (const auto own = std::ranges::find(problem_keys(), key, &ProblemKey::name);
      own != problem_keys().end()) {
    config.problem_keys[key] =
        own->is_switch()
            ? parse_each(items, [&](const Item& item) { return parse_switch(item, key) ? 1 : 0; })
            : integers(key, own->least, own->most);
  }
  if (key == "inputs") config.inputs = choices(input_kinds());
  if (key == "cache") config.caches = choices({"warm", "cold"});
  if (key == "seed")
    config.seed = parse_integer(only_item(items, key), key, 0, (std::int64_t{1} << 53) - 1);
  if (key == "variants") apply_variants(config, items);
  if (key == "warmup" || key == "repetitions" || key == "timeout")
    apply_protocol_key(config.protocol, key, only_item(items, key));
}

// Sizes given either way replace those given the other way below them.
void overlay(Layer& merged, const Layer& above) {
  if (above.contains("n") || above.contains("m") || above.contains("k")) merged.erase("shapes");
  for (const auto& [key, items] : above) merged[key] = items;
}

Config understand(const Layer& merged, const Layer& flags) {
  Config config;
  for (const auto& [key, items] : flags) config.flagged.insert(key);
  for (const auto& [key, items] : merged) {
    config.given[key] = items.at(0).where;
    apply_key(config, key, items);
  }
  return config;
}

}  // namespace

const std::vector<KeyHelp>& config_keys() {
  static const std::vector<KeyHelp> keys = [] {
    std::vector<KeyHelp> all{
        {"variants", "GLOBS", "Kernels to run, as in 'matmul_*,vendor' (default: all)", true},
        {"n", "SIZES", "Columns of C: a list, 256..4096..256 or 256..8192*2 (1024; 256 on the CPU)",
         true},
        {"m", "SIZES", "Rows of C (default: n)", true},
        {"k", "SIZES", "Length of each sum (default: n)", true},
        {"shapes", "MxNxK", "Whole shapes, in place of n, m and k", true},
        {"dtype", "TYPES", "f64, f32 or i32 (f64)", true},
        {"device", "DEVICE", "auto, gpu, cpu, hip:1, cuda:0, opencl:0 (auto)", true},
        {"block", "VALUES", "Threads along each side of a block", true},
        {"tile", "VALUES", "Entries of C along each side of a block's tile", true},
        {"repetitions", "COUNT", "Timed launches, or auto (20)", true},
        {"warmup", "COUNT", "Untimed launches before them (2)"},
        {"alpha", "VALUES", "C = alpha A B + beta C (1)"},
        {"beta", "VALUES", "See alpha (0)"},
        {"pad", "VALUES", "Elements added to every row pitch (0)"},
        {"inputs", "KINDS", joined(input_kinds()) + " (uniform)"},
        {"cache", "STATES", "warm or cold (warm)"},
        {"batch", "COUNTS", "Launches back to back in one sample, for stacks (1)"},
        {"threads", "COUNTS", "For kernels that run on the host: a number, or all (1)"},
        {"seed", "NUMBER", "Picks the input data (1)"},
        {"timeout", "SECONDS", "The limit for one case (120)"},
        {"arch", "ARCH", "The GPU to emulate or inspect for (gfx942)"},
        {"problem", "NAME", joined(problem_names()) + " (that of the variants, or gemm)"},
    };
    for (const ProblemKey& key : problem_keys()) {
      all.push_back({key.name, key.is_switch() ? "true|false" : "VALUES",
                     joined(problems_with(key.name)) + ": " + key.help, false, key.is_switch()});
    }
    return all;
  }();
  return keys;
}

std::string canonical_key(const Item& typed) {
  std::string key = replaced(lowercase(trimmed(typed.text)), "-", "_");
  if (key == "variant" || key == "shape") key += 's';
  if (key == "block" || key == "tile") return param_key(typed);
  Strings known{"params", "without_gpu", "cases", "kernel", "plugin"};
  for (const KeyHelp& entry : config_keys()) known.push_back(entry.name);
  if (contains(known, key)) return key;
  throw InputError("{}: unknown key {}{}", typed.where, shown(typed.text), suggestion(key, known));
}

std::string param_key(const Item& name) {
  const std::string lower = lowercase(trimmed(name.text));
  const auto in_name = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  // The name becomes part of a macro, and those that end in an underscore are gemmlab's own.
  if (lower.empty() || lower.size() > 64 || !std::ranges::all_of(lower, in_name) ||
      lower.ends_with('_')) {
    throw InputError("{}: {} is not a parameter's name; use letters, digits and inner underscores",
                     name.where, shown(name.text));
  }
  return std::string(kParamPrefix) + lower;
}

Config make_config(const Layers& layers, bool without_gpu, const Layer& one_case) {
  // A mistake is reported even where a layer above hides it, or on a machine that skips its layer.
  understand(layers.file, {});
  understand(layers.without_gpu, {});
  Layer merged = layers.file;
  overlay(merged, one_case);
  if (without_gpu) overlay(merged, layers.without_gpu);
  overlay(merged, layers.flags);
  // A case is about one kernel, so its values bind as a flag's do.
  Layer binding = layers.flags;
  binding.insert(one_case.begin(), one_case.end());
  Config config = understand(merged, binding);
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
