#include "cases/job.hpp"

#include <spdlog/spdlog.h>

#include "command.hpp"
#include "plan/device_choice.hpp"
#include "plan/kernel_keys.hpp"
#include "plan/own_matrices.hpp"
#include "support/errors.hpp"

namespace runner {

using namespace gemmlab;

std::weak_ptr<Worker>& shared_worker() {
  static std::weak_ptr<Worker> worker;
  return worker;
}

Job::Job(JobRequest request)
    : request_(std::move(request)),
      config_(make_config(request_.layers, false)),
      users_{request_.layers.plugins, {}, {}},
      worker_(shared_worker().lock()) {
  if (!worker_) worker_ = std::make_shared<Worker>(installation(), request_.in_process);
  if (!config_.inputs_from.empty()) {
    request_.layers.own_matrices = read_own_matrices(config_.inputs_from, python(), installation(),
                                                     folder_of_matrices_.emplace().path());
    config_ = make_config(request_.layers, false);
  }
  worker_->begin_command(request_.layers.own_matrices);
  const Layers& layers = request_.layers;
  double fewest_cases = 0;
  for (const Layer& one_case : layers.cases) {
    const Config config = make_config(layers, false, one_case);
    // A case's own parameters are for its kernel, so each of their values is at least one run.
    std::size_t values = 1;
    for (const auto& [name, sweep] : config.params)
      values = std::max(
          values, one_case.contains(std::string(kParamPrefix) + name) ? sweep.values.size() : 1);
    require_within_limit(fewest_cases += config.task_count() * static_cast<double>(values));
    for (const auto& [name, sweep] : config.params)
      users_.wishes.params.try_emplace(name, ParamSweep{sweep.values, sweep.where});
    add_wishes_of(config);
  }
  const KernelSpec common = overlaid(layers.every_kernel, layers.kernel_flags);
  if (layers.kernels.empty() && common != KernelSpec())
    throw InputError("{} is for a file of your own; name one with --kernel",
                     split(flags_for(common).at(2), '=').front());
  users_.calls_are_shared = layers.kernels.size() > 1 && !common.calls.empty() &&
                            std::ranges::all_of(layers.kernels, [&](const KernelSpec& own) {
                              return own.calls.empty() || !layers.kernel_flags.calls.empty();
                            });
  for (const KernelSpec& own : layers.kernels)
    users_.files.push_back(open_kernel_file(
        overlaid(overlaid(layers.every_kernel, own), layers.kernel_flags), installation()));
}

void Job::add_wishes_of(const Config& config) {
  users_.wishes.has_batches = users_.wishes.has_batches || config.given.contains("batch_count");
  if (const auto given = config.settings.find("activation"); given != config.settings.end()) {
    for (const Setting::Value& value : given->second) {
      const auto& text = std::get<std::string>(value);
      if (activation_named(text) == Activation::kExpression)
        add_once(users_.wishes.expressions, text);
    }
  }
  if (const auto of_c = config.settings.find("c_dtype"); of_c != config.settings.end()) {
    if (!std::exchange(has_wished_for_c_, true)) users_.wishes.c_dtypes.clear();
    for (const Setting::Value& type : of_c->second)
      add_once(users_.wishes.c_dtypes, std::get<std::string>(type));
  }
  if (!config.given.contains("dtype")) return;
  for (const ElementType dtype : config.dtypes)
    add_once(config.flagged.contains("dtype") ? users_.wishes.bound_dtypes
                                              : users_.wishes.preferred_dtypes,
             dtype);
}

const Catalogue& Job::load_kernels(const BackendTraits& backend) {
  start_python_if_needed(backend);
  users_.wishes.timeout = config_.protocol.timeout;
  users_.wishes.problem = config_.problem;
  users_.wishes.arch = config_.given.contains("arch") ? config_.arch : "";
  users_.wishes.on_error = request_.on_error;
  add_wishes_of(config_);
  for (const auto& [name, sweep] : config_.params) users_.wishes.params[name] = sweep;
  catalogue_ = std::make_unique<Catalogue>(backend, installation(),
                                           cache_folder(request_.cache_dir), users_, *worker_);
  return *catalogue_;
}

Sweep& Job::open_device() {
  const ChosenDevice chosen =
      choose_device(request_for(config_.device, users_.files, request_.gpu_for_each_task),
                    std::bind_front(&Job::probe, this));
  if (chosen.fell_back) fall_back();
  start_python_if_needed(*chosen.backend);
  sweep_ = std::make_unique<Sweep>(*worker_, *chosen.backend, chosen.index, config_.arch);
  const Catalogue& catalogue = load_kernels(*chosen.backend);
  if (!request_.no_vendor) sweep_->compare_with_baseline_in(catalogue);
  return *sweep_;
}

void Job::start_python_if_needed(const BackendTraits& backend) {
  const auto needs_it = [&](const KernelFile& file) {
    return file.kind == KernelFile::Kind::kPythonFunctions && contains(file.backends, backend.name);
  };
  if (has_python_ || std::ranges::none_of(users_.files, needs_it)) return;
  has_python_ = true;
  worker_->move_into_python(python(), backend.is_native_gpu() && !probe(backend).devices.empty());
}

std::string Job::python() const {
  return request_.python.empty() ? usual_python() : request_.python;
}

void Job::fall_back() {
  without_gpu_ = true;
  config_ = make_config(request_.layers, true);
  Strings changes;
  for (const auto& [key, items] : request_.layers.without_gpu) {
    Strings texts;
    for (const Item& item : items) texts.push_back(item.text);
    if (!request_.layers.flags.contains(key)) changes.push_back(key + ": " + joined(texts));
  }
  spdlog::warn("no GPU found (`runner doctor` says why); running on the cpu backend{}",
               changes.empty() ? "" : ", with the config's without_gpu {" + joined(changes) + "}");
}

std::vector<Plan> Job::plans(Selection selection) const {
  if (request_.no_vendor) selection.baseline_beside_user_kernels = false;
  return make_plans(catalogue_->kernels(), request_.layers, without_gpu_, selection);
}

std::set<std::string> subjects_of(std::span<const Plan> plans) {
  std::set<std::string> users;
  std::set<std::string> candidates;
  for (const Plan& plan : plans) {
    for (const Setup& setup : plan.setups) {
      if (!setup.kernel->is_baseline())
        (setup.kernel->is_users() ? users : candidates).insert(setup.kernel->name);
    }
  }
  return users.empty() ? candidates : users;
}

std::vector<Group> Job::groups_of(std::span<const Plan> plans) const {
  return group_cases(plans, sweep_ && sweep_->device().emulated ? 256 : 1024);
}

}  // namespace runner
