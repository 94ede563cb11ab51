#include "dbcsr/acc_bench.hpp"

#include <spdlog/spdlog.h>

#include "problems/problem.hpp"
#include "results/output.hpp"
#include "support/errors.hpp"
#include "support/machine.hpp"
#include "support/values.hpp"

namespace runner {

using namespace gemmlab;

namespace {

// In DBCSR, CHECK is a tolerance, and 0 turns off the run on the host. The verdict has its own
// tolerance, so here it only matters whether CHECK is 0.
bool wants_host_timing() {
  const std::string text = trimmed(environment("CHECK"));
  return text.empty() || parse_number({text, "the environment"}, "CHECK") != 0;
}

Result measure_one(JobRequest request, Selection selection = {}) {
  Job job(std::move(request));
  Sweep& sweep = job.open_device();
  const std::vector<Group> groups = job.groups(selection);
  if (groups.size() != 1 || groups[0].setups.size() != 1)
    throw InputError("this command runs one kernel; name it with --variant NAME or FILE:NAME");
  const Protocol protocol{
      .repetitions = sweep.device().is_gpu ? 5 : 1, .warmup = 0, .timeout = 3600};
  return sweep.run(groups[0], protocol).front();
}

}  // namespace

void AccBench::declare(std::vector<Option>& options, const std::string& usage) {
  options.insert(
      options.end(),
      {{"ARGUMENTS", "", usage + "; 0 stands for the default", &arguments_},
       {"--device", "DEVICE", "As for a run; DEVICE in the environment picks its number", &device_},
       {"--dtype", "TYPE", "f64 or f32 (f64)", &dtype_},
       {"--variant", "NAME", "Another shipped kernel", &variant_},
       {"--kernel", "FILE[:NAME]", "Your own variant file", &kernel_}});
}

AccBench::Keys AccBench::read_arguments(const Strings& names) const {
  wants_host_timing();  // so that a bad value is refused before anything runs
  Strings words;
  for (const std::string& argument : arguments_) {
    const Strings sides = split(lowercase(argument), 'x');
    const bool is_shape =
        sides.size() == (contains(names, "k") ? 3 : 2) && (words.empty() || words.size() == 2);
    if (is_shape) words.resize(2, "0");
    for (const std::string& word : is_shape ? sides : Strings{argument}) words.push_back(word);
  }
  if (words.size() > names.size())
    throw InputError("{} takes at most these arguments: {}", name_, joined(names, " "));
  Keys keys;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto value = parse_integer({trimmed(words[i]), name_}, names[i], INT32_MIN, INT32_MAX);
    if (value > 0) keys[names[i]] = static_cast<int>(value);
  }
  keys.try_emplace("m", problem_named("stack").rules().usual_m);  // n and k follow it
  return keys;
}

JobRequest AccBench::request_for(const std::string& problem, const Keys& keys) const {
  JobRequest request;
  request.no_vendor = true;
  Layer& flags = request.layers.flags;
  flags = {{"problem", {{problem, name_}}},
           {"padded", {{"true", name_}}},
           {"dtype", {{dtype_, "--dtype"}}},
           {"device", {{device_, "--device"}}}};
  for (const auto& [key, value] : keys)
    flags[key == "nrepeat" ? "batch" : key] = {{std::to_string(value), name_}};
  return request;
}

Result AccBench::on_device(const std::string& problem, const Keys& keys,
                           const std::string& fallback) const {
  JobRequest request = request_for(problem, keys);
  if (!kernel_.empty()) {
    request.layers.kernels = {{kernel_}};
  } else {
    request.layers.flags["variants"] = {{!variant_.empty() ? variant_ : fallback, "--variant"}};
  }
  Result result = measure_one(request);
  if (result.is_emulated())
    spdlog::warn("the device is emulated, so its figures say nothing about a GPU");
  return result;
}

Result AccBench::beside(const Result& earlier, const std::string& problem, const Keys& keys,
                        const std::string& variant) const {
  JobRequest request = request_for(problem, keys);
  const std::string device = fmt::format("{}:{}", earlier.device.backend, earlier.device.index);
  request.layers.flags["device"] = {{device, name_}};
  request.layers.flags["variants"] = {{variant, name_}};
  return measure_one(request);
}

std::optional<Result> AccBench::on_host(const std::string& problem, const Keys& keys) const {
  if (!wants_host_timing()) return std::nullopt;
  JobRequest request = request_for(problem, keys);
  request.layers.flags["device"] = {{host_backend().name, name_}};
  request.layers.flags["threads"] = {{"all", name_}};
  std::string refusal;
  try {
    Result result = measure_one(request, {.only_baseline = true});
    if (result.outcome.status != Status::kSkipped) return result;
    refusal = result.outcome.reason;
  } catch (const InputError& error) {
    refusal = error.what();
  }
  spdlog::warn("the host is not timed: {}", refusal);
  return std::nullopt;
}

void AccBench::print_heading(const Task& task, const std::vector<int>& arguments) const {
  const bool is_link = fs::path(program_invocation_name).filename() == name_;
  std::string line = is_link ? program_invocation_name : name_;
  for (const int argument : arguments) line += " " + std::to_string(argument);
  print_results(line + (task.dtype == ElementType::of<double>() ? "\ntypename (id=3): double\n"
                                                                : "\ntypename (id=1): float\n"));
}

void AccBench::print_rate(const char* label, double milliseconds, double amount, const char* unit) {
  print_results(fmt::format("{}: {:.1f} ms {:.1f} {}\n", label, milliseconds,
                            amount * 1e3 / milliseconds, unit));
}

void AccBench::print_copy_in(const Result& result) {
  if (const Metrics& copy = result.outcome.metrics; copy.copy_in_ms.is_known())
    print_rate("copy-in", copy.copy_in_ms, copy.copy_in_gbs * 1e6 * copy.copy_in_ms / kGiB, "GB/s");
}

bool AccBench::has_failed(const Result& result) {
  if (result.passed()) return false;
  const std::string reason = fmt::format("{}: {}", result.variant, result.outcome.reason);
  if (!result.has_failed()) throw InputError("nothing could run. {}", reason);
  if (const Measured errors = result.outcome.metrics.errors; errors.is_known())
    print_results(fmt::format("errors: {:.0f}\n", double{errors}));
  spdlog::error("{}", printable(reason));
  std::fputs("FAILED\n", stderr);
  return true;
}

}  // namespace runner
