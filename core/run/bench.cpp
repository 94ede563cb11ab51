#include "run/bench.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "compile/plugin.hpp"
#include "compile/user_kernels.hpp"
#include "plan/device_choice.hpp"
#include "plan/modules.hpp"
#include "plan/problem_choice.hpp"
#include "plan/values.hpp"
#include "results/stored.hpp"
#include "support/errors.hpp"
#include "support/machine.hpp"

namespace gemmlab {
namespace {

// Cases that are timed together all hold their workspace at once.
constexpr std::size_t kMostTogether = 64;

void add_user_kernel(std::vector<Kernel>& kernels, Kernel added) {
  if (added.offer.name == kBaseline)
    throw InputError("{}: the name '{}' is the baseline's; choose another", added.file, kBaseline);
  for (const Kernel& other : kernels) {
    if (other.offer.name == added.offer.name && other.offer.dtype == added.offer.dtype) {
      throw InputError("{} and {} both define {}; rename one", other.file, added.file,
                       added.offer.name);
    }
  }
  kernels.push_back(std::move(added));
}

}  // namespace

Bench::Bench(BenchRequest request)
    : request_(std::move(request)),
      config_(make_config(request_.layers, false)),
      worker_(request_.in_process) {
  for (const Layer& one_case : request_.layers.cases) make_config(request_.layers, false, one_case);
  for (const std::string& file : request_.layers.kernel_files)
    files_.push_back(open_kernel_file(file));
}

const BackendStatus& Bench::probe(const std::string& backend) {
  if (!probed_.contains(backend)) probed_[backend] = worker_.probe(backend);
  return probed_.at(backend);
}

void Bench::open_device() {
  const bool in_slurm_job =
      !environment("SLURM_JOB_ID").empty() || !environment("SLURM_JOBID").empty();
  // Host code and OpenCL C choose their backend, since `auto` would pass it by.
  Item device = config_.device;
  const auto is_as_first = [&](const KernelFile& file) {
    return file.backends == files_[0].backends;
  };
  if (lowercase(device.text) == "auto" && !files_.empty() &&
      std::ranges::all_of(files_, is_as_first) &&
      (files_[0].backends == Strings{"cpu"} || files_[0].backends == Strings{"opencl"}))
    device = {files_[0].backends[0], files_[0].typed};
  const ChosenDevice chosen = choose_device(
      {device, environment("DEVICE"), in_slurm_job,
       request_.gpu_for_each_task ? std::atoi(environment("SLURM_LOCALID").c_str()) : 0},
      [this](const std::string& backend) -> const BackendStatus& { return probe(backend); });
  fell_back_ = chosen.fell_back;
  if (chosen.fell_back) {
    worker_.stop();  // it has loaded runtimes that bring threads and signal handlers of their own
    config_ = make_config(request_.layers, true);
    Strings changes;
    for (const auto& [key, items] : request_.layers.without_gpu) {
      Strings texts;
      for (const Item& item : items) texts.push_back(item.text);
      if (!request_.layers.flags.contains(key)) changes.push_back(key + ": " + joined(texts));
    }
    spdlog::warn(
        "no GPU found (`runner doctor` says why); running on the cpu backend{}",
        changes.empty() ? "" : ", with the config's without_gpu {" + joined(changes) + "}");
  }
  choice_ = {chosen.backend, chosen.index, config_.arch};
  device_ = worker_.open(choice_);
  load_kernels(chosen.backend);
}

void Bench::load_kernels(const std::string& backend) {
  const BackendStatus& status = probe(backend);
  if (!status.load_error.empty())
    throw InputError("the {} backend cannot be used: {}", backend, status.load_error);
  kernels_.clear();
  compiler_ = std::make_unique<Compiler>(backend, cache_folder(request_.cache_dir));
  // The cases' parameters count too: users' files declare those that they read as macros.
  for (const Layer& one_case : request_.layers.cases) {
    for (const auto& [name, sweep] : make_config(request_.layers, false, one_case).params)
      config_.params.try_emplace(name, ParamSweep{sweep.values, sweep.where});
  }
  for (const std::string& file : request_.layers.plugins) {
    for (Kernel& kernel : load_plugin(file, backend, worker_))
      add_user_kernel(kernels_, std::move(kernel));
  }
  for (const KernelFile& file : files_) {
    for (Kernel& kernel : load_user_kernels(file, config_, *compiler_, worker_))
      add_user_kernel(kernels_, std::move(kernel));
  }
  for (const Offer& offer : status.offers) {
    const auto same_name = std::ranges::find(
        kernels_, offer.name, [](const Kernel& kernel) { return kernel.offer.name; });
    const bool hidden_by_users = same_name != kernels_.end() && !same_name->file.empty();
    if (!hidden_by_users) kernels_.push_back(shipped_kernel(offer, *compiler_));
  }
  require_declared_params();
}

void Bench::require_declared_params() {
  Strings declared;
  const auto note = [&](const Offer& offer) {
    for (const Param& param : offer.params) add_once(declared, param.name);
  };
  for (const Kernel& kernel : kernels_) note(kernel.offer);
  for (const Offer& offer : probe(compiler_->backend()).offers) note(offer);
  for (const auto& [name, sweep] : config_.params) {
    if (!contains(declared, name))
      throw InputError("{}: no variant has a parameter {}{}", sweep.where, shown(name),
                       suggestion(name, declared));
  }
}

std::vector<Plan> Bench::plans(Selection selection) {
  selection.only_named = !request_.layers.cases.empty();
  if (request_.no_vendor) selection.baseline_beside_user_kernels = false;
  std::vector<Plan> found;
  double cases = 0;
  for (const Layer& one_case :
       selection.only_named ? request_.layers.cases : std::vector<Layer>(1)) {
    for (const Config& config :
         split_by_problem(kernels_, make_config(request_.layers, fell_back_, one_case))) {
      found.push_back({config, choose_setups(kernels_, config, selection)});
      cases += config.task_count() * static_cast<double>(found.back().setups.size());
      if (cases > kMostCases)
        throw InputError("the config's cases add up to more than the limit of {}", kMostCases);
      build_modules(found.back().setups);
    }
  }
  return found;
}

std::vector<Group> Bench::groups(Selection selection) {
  return group_cases(plans(selection), default_size());
}

void Bench::measure_ceilings() {
  try {
    ceilings_ = worker_.measure_ceilings(choice_);
  } catch (const InputError& error) {
    spdlog::warn("the device's ceilings were not measured: {}", error.what());
    worker_.stop();
  }
}

std::string Bench::identity(const Task& task, const Setup& setup) {
  return unpack(make_record(task, setup, {status::kSkipped}, {},
                            {device_, probe(choice_.backend).versions}))
      .identity;
}

std::vector<Record> Bench::run(const Task& task, const Protocol& protocol,
                               const std::vector<Setup>& setups) {
  Group group{task, setups};
  build_for_shapes({&group, 1});
  std::vector<Record> records;
  std::vector<const Setup*> batch;
  const auto flush = [&] {
    for (Record& record : run_together(task, protocol, std::exchange(batch, {})))
      records.push_back(std::move(record));
  };
  for (const Setup& setup : group.setups) {
    if (setup.dtype == task.dtype) batch.push_back(&setup);
    if (batch.size() == kMostTogether) flush();
  }
  flush();
  return records;
}

std::vector<Record> Bench::run_together(const Task& task, const Protocol& protocol,
                                        const std::vector<const Setup*>& setups) {
  std::vector<Entry> entries;
  bool any_real_time = false;
  for (const Setup* setup : setups) {
    if (!setup->refusal.empty()) continue;
    entries.push_back({setup->module.path, setup->kernel->offer.name, setup->params});
    any_real_time = any_real_time || !device_.emulated || setup->kernel->offer.host;
  }
  const std::size_t baseline_at =
      std::ranges::find(entries, kBaseline, &Entry::variant) - entries.begin();
  for (const Kernel& kernel : kernels_) {
    const bool is_baseline = kernel.offer.name == kBaseline && kernel.offer.dtype == task.dtype &&
                             kernel.offer.problem == task.problem;
    if (is_baseline && baseline_at == entries.size() && any_real_time && protocol.gives_speeds() &&
        !request_.no_vendor) {
      entries.push_back({kernel.offer.module, kBaseline, {}});
    }
  }

  const std::vector<Outcome> outcomes = worker_.run_trial(choice_, task, protocol, entries);
  const Samples baseline =
      baseline_at < outcomes.size() ? outcomes[baseline_at].samples_ms : Samples{};
  const Site site{device_, probe(choice_.backend).versions, ceilings_};
  std::vector<Record> records;
  auto outcome = outcomes.begin();
  for (const Setup* setup : setups) {
    records.push_back(
        make_record(task, *setup,
                    setup->refusal.empty() ? *outcome++ : Outcome{status::kSkipped, setup->refusal},
                    baseline, site));
  }
  return records;
}

}  // namespace gemmlab
