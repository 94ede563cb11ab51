#include "acc_bench.hpp"

#include <spdlog/spdlog.h>

#include "plan/values.hpp"
#include "results/output.hpp"
#include "support/errors.hpp"
#include "support/machine.hpp"

namespace runner {

using namespace gemmlab;

namespace {

// Its value was a tolerance. Here the verdict has its own, so all that is left is zero or not.
bool wants_host_timing() {
  const std::string text = trimmed(environment("CHECK"));
  return text.empty() || parse_number({text, "the environment"}, "CHECK") != 0;
}

Record measure_one(BenchRequest request) {
  Bench bench(std::move(request));
  bench.open_device();
  const std::vector<Group> groups = bench.groups({});
  if (groups.size() != 1 || groups[0].setups.size() != 1)
    throw InputError("this command runs one kernel; name it with --variant NAME or FILE:NAME");
  const Protocol protocol{
      .repetitions = bench.device().is_gpu ? 5 : 1, .warmup = 0, .timeout = 3600};
  return bench.run(groups[0].task, protocol, groups[0].setups).front();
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

BenchRequest AccBench::request_for(const std::string& problem, const Keys& keys) const {
  BenchRequest request;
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

Record AccBench::on_device(const std::string& problem, const Keys& keys,
                           const std::string& fallback) const {
  BenchRequest request = request_for(problem, keys);
  if (!kernel_.empty()) {
    request.layers.kernel_files = {kernel_};
  } else {
    request.layers.flags["variants"] = {{!variant_.empty() ? variant_ : fallback, "--variant"}};
  }
  Record record = measure_one(request);
  if (record.at("emulated") == true)
    spdlog::warn("the device is emulated, so its figures say nothing about a GPU");
  return record;
}

Record AccBench::beside(const Record& earlier, const std::string& problem, const Keys& keys,
                        const std::string& variant) const {
  BenchRequest request = request_for(problem, keys);
  const std::string device = fmt::format("{}:{}", earlier.at("backend").get<std::string>(),
                                         to_text(earlier.at("provenance").at("device_index")));
  request.layers.flags["device"] = {{device, name_}};
  request.layers.flags["variants"] = {{variant, name_}};
  return measure_one(request);
}

std::optional<Record> AccBench::on_host(const std::string& problem, const Keys& keys) const {
  if (!wants_host_timing()) return std::nullopt;
  BenchRequest request = request_for(problem, keys);
  request.layers.flags["device"] = {{"cpu", name_}};
  request.layers.flags["variants"] = {{kBaseline, name_}};
  request.layers.flags["threads"] = {{"all", name_}};
  std::string refusal;
  try {
    Record record = measure_one(request);
    if (record.at("status") != status::kSkipped) return record;
    refusal = record.at("reason").get<std::string>();
  } catch (const InputError& error) {
    refusal = error.what();
  }
  spdlog::warn("the host is not timed: {}", refusal);
  return std::nullopt;
}

void AccBench::print_heading(const Record& record, int repeats, const Strings& fields) const {
  const bool is_link = fs::path(program_invocation_name).filename() == name_;
  std::string line = fmt::format("{} {}", is_link ? program_invocation_name : name_, repeats);
  for (const std::string& field : fields) line += " " + to_text(record.at(field));
  print_results(line + (record.at("dtype") == "f64" ? "\ntypename (id=3): double\n"
                                                    : "\ntypename (id=1): float\n"));
}

void AccBench::print_rate(const char* label, double milliseconds, double amount, const char* unit) {
  print_results(fmt::format("{}: {:.1f} ms {:.1f} {}\n", label, milliseconds,
                            amount * 1e3 / milliseconds, unit));
}

void AccBench::print_copy_in(const Record& record) {
  if (!record.contains("copy_in_ms")) return;
  const auto milliseconds = record.at("copy_in_ms").get<double>();
  const double bytes = record.at("copy_in_gbs").get<double>() * 1e6 * milliseconds;
  print_rate("copy-in", milliseconds, bytes / kGiB, "GB/s");
}

bool AccBench::has_failed(const Record& record) {
  if (record.at("status") == status::kPass) return false;
  const std::string reason = fmt::format("{}: {}", record.at("variant").get<std::string>(),
                                         record.at("reason").get<std::string>());
  if (!is_failure(record)) throw InputError("nothing could run. {}", reason);
  if (record.contains("errors"))
    print_results(fmt::format("errors: {}\n", to_text(record.at("errors"))));
  spdlog::error("{}", printable(reason));
  std::fputs("FAILED\n", stderr);
  return true;
}

}  // namespace runner
