#include "cases/job.hpp"

#include <spdlog/spdlog.h>

#include "command.hpp"
#include "plan/device_choice.hpp"

namespace runner {

using namespace gemmlab;

Job::Job(JobRequest request)
    : request_(std::move(request)),
      config_(make_config(request_.layers, false)),
      users_{request_.layers.plugins, {}, {}, {}},
      worker_(installation(), request_.in_process) {
  for (const Layer& one_case : request_.layers.cases) {
    for (const auto& [name, sweep] : make_config(request_.layers, false, one_case).params)
      users_.params.try_emplace(name, ParamSweep{sweep.values, sweep.where});
  }
  for (const std::string& file : request_.layers.kernel_files)
    users_.files.push_back(open_kernel_file(file, installation()));
}

const Catalogue& Job::load_kernels(const BackendTraits& backend) {
  users_.problem = config_.problem;
  for (const auto& [name, sweep] : config_.params) users_.params[name] = sweep;
  catalogue_ = std::make_unique<Catalogue>(backend, installation(),
                                           cache_folder(request_.cache_dir), users_, worker_);
  return *catalogue_;
}

Sweep& Job::open_device() {
  const ChosenDevice chosen =
      choose_device(request_for(config_.device, users_.files, request_.gpu_for_each_task),
                    std::bind_front(&Job::probe, this));
  if (chosen.fell_back) fall_back();
  sweep_ = std::make_unique<Sweep>(worker_, *chosen.backend, chosen.index, config_.arch);
  const Catalogue& catalogue = load_kernels(*chosen.backend);
  if (!request_.no_vendor) sweep_->compare_with_baseline_in(catalogue);
  return *sweep_;
}

void Job::fall_back() {
  without_gpu_ = true;
  worker_.stop();  // it has loaded runtimes that bring threads and signal handlers of their own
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

std::vector<Group> Job::groups_of(std::span<const Plan> plans) const {
  return group_cases(plans, sweep_ && sweep_->device().emulated ? 256 : 1024);
}

}  // namespace runner
