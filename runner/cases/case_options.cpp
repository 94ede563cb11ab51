#include "cases/case_options.hpp"

#include <spdlog/fmt/fmt.h>

#include "plan/config_file.hpp"
#include "plan/kernel_keys.hpp"
#include "plan/keys.hpp"
#include "results/task_text.hpp"
#include "support/errors.hpp"

namespace runner {

using namespace gemmlab;

namespace {

std::string flag_of(const std::string& key) { return key == "variants" ? "--variant" : "--" + key; }

// A key of two words can be spelled with a hyphen or an underscore.
std::string flags_of(const std::string& key) {
  if (key == "variants") return "--variant,--variants";
  return flag_of(key) + (contains(key, "_") ? ",--" + replaced(key, "_", "-") : "");
}

// A list that is given twice grows. Of a single value, the last counts.
void add_values(Layer& flags, const std::string& key, const Item& item) {
  if (const ConfigKey* known = find_key(key); known != nullptr && known->is_single)
    flags.erase(key);
  std::string text = trimmed(item.text);
  if (key != "variants" && text.starts_with('[') && text.ends_with(']'))
    text = text.substr(1, text.size() - 2);
  for (Item& value : split_list({text, item.where}, false)) flags[key].push_back(std::move(value));
}

}  // namespace

void CaseOptions::declare(std::vector<Option>& options) {
  const std::string group = "What to run (a flag wins over the config's key of the same name)";
  options.push_back({"--config,-c", "FILE", "A YAML file of the keys below", &config_file_, group});
  options.push_back({"--kernel", "FILE[:NAME]",
                     "Your own HIP, CUDA, C or Python file; NAME, or a glob, picks its functions",
                     &kernel_files_, group});
  options.push_back(
      {"--plugin", "FILE", "A module that another project has built", &plugins_, group});
  for (const ConfigKey& key : config_keys()) {
    options.push_back({flags_of(key.name), key.value_name, key.help, &keys_[key.name],
                       key.is_main ? group : "Further keys", key.is_switch, key.choices});
  }
  options.push_back({"--set", "NAME=VALUES", "A variant's own parameter, as in unroll=2,4",
                     &assignments_, group});
  for (const KernelKey& key : kernel_keys())
    options.push_back(
        {key.flags, key.value_name, key.help, &kernel_keys_[key.name], "For your own file"});
  options.push_back({"--keys", "JSON", "From the Python package", &keys_of_call_, ""});  // hidden
  options.push_back({"--python", "PROGRAM",
                     "The Python that runs .py files and reads .npy files (python3)",
                     &request_.python, "For your own file"});
  const std::string how = "How to run it";
  options.push_back({"--cache-dir", "FOLDER", "Where compiled kernels are kept (~/.cache/gemmlab)",
                     &request_.cache_dir, how});
  options.push_back({"--no-vendor", "", "Run the vendor's library only if it is named",
                     &request_.no_vendor, how});
  options.push_back({"--in-process", "", "Use no worker process, for a profiler or a debugger",
                     &request_.in_process, how});
}

JobRequest CaseOptions::request() const {
  JobRequest request = request_;
  if (!config_file_.empty()) request.layers = read_config_file(config_file_);
  if (!kernel_files_.empty()) request.layers.kernels.clear();
  for (const std::string& file : kernel_files_) request.layers.kernels.push_back({file});
  for (const KernelKey& key : kernel_keys()) {
    for (const std::string& value : kernel_keys_.at(key.name))
      key.add(request.layers.kernel_flags, {value, split(key.flags, ',').front()}, {});
  }
  if (!plugins_.empty()) request.layers.plugins = plugins_;
  for (const auto& [key, values] : keys_) {
    for (const std::string& value : values)
      add_values(request.layers.flags, canonical_key({key, ""}), {value, flag_of(key)});
  }
  for (const std::string& assignment : assignments_) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos)
      throw InputError("--set: {} needs the form NAME=VALUES", shown(assignment));
    add_values(request.layers.flags, param_key({assignment.substr(0, equals), "--set"}),
               {assignment.substr(equals + 1), "--set"});
  }
  if (!keys_of_call_.empty()) add_keys_of_call(request.layers, keys_of_call_);
  return request;
}

Strings case_flags(const Task& task, const Setup& setup, const Job& job) {
  const Config& config = job.config();
  const Kernel& kernel = *setup.kernel;
  Strings words;
  const auto add = [&](const std::string& flag, const auto& value) {
    words.insert(words.end(), {flag, fmt::format("{}", value)});
  };
  if (kernel.origin == Origin::kPlugin) add("--plugin", kernel.file);
  if (kernel.origin == Origin::kSourceFile) {
    words = flags_for(kernel.spec);
  } else {
    add("--variant", kernel.entry.empty() ? kernel.name : kernel.entry);
  }
  for (const auto& [name, value] : setup.params) add("--set", fmt::format("{}={}", name, value));
  if (task.problem != kUsualProblem) add("--problem", task.problem);
  for (const Setting* setting : settings_in_sweep_order()) {
    if (setting->is_problems_own() && setting->is_taken_by(task.problem))
      add(flag_of(setting->name), value_text(setting->of(task.settings)));
  }
  add("--dtype", task.dtype.name());
  add("--shapes", shape_text(task.sizes()));
  for (const Setting& setting : all_settings()) {
    const Setting::Value value = setting.of(task.settings);
    const bool applies =
        setting.place == Setting::Place::kEveryRecord || setting.is_taken_by(task.problem);
    if (setting.is_problems_own() || !applies) continue;
    if (setting.name == "inputs" && task.settings.has_own_matrices()) {
      for (const Item& file : config.inputs_from) add("--inputs-from", file.text);
    } else if (setting.always_repeated || value != setting.of({}) ||
               config.given.contains(setting.name)) {
      add(flag_of(setting.name), value_text(value));
    }
  }
  if (task.seed != Task().seed || config.given.contains("seed")) add("--seed", task.seed);
  if (config.given.contains("arch")) add("--arch", config.arch);
  if (config.given.contains("timeout")) add("--timeout", config.protocol.timeout);
  if (!job.request().cache_dir.empty()) add("--cache-dir", job.request().cache_dir);
  if (!job.request().python.empty()) add("--python", job.request().python);
  return words;
}

}  // namespace runner
