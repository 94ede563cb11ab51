#include "worker/host.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <deque>

#include "backends/traits.hpp"
#include "measure/trial.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "worker/channel.hpp"
#include "worker/crash_site.hpp"
#include "worker/modules.hpp"
#include "worker/python.hpp"
#include "worker/wire.hpp"

namespace gemmlab {
namespace {

const Module& load_backend(const fs::path& modules, const std::string& name) {
  if (const auto prepare = find_backend(name)->before_loading) prepare();
  return load_module(backend_path(modules, name));
}

Device& requested_device(const fs::path& modules, const Json& request) {
  // Never destroyed, since the runtime may be gone by the time that statics are.
  static auto& opened = *new std::map<std::string, std::unique_ptr<Device>>;
  const auto choice = request.at("device").get<DeviceChoice>();
  std::unique_ptr<Device>& device = opened[to_text(choice)];
  if (!device)
    device = load_backend(modules, choice.backend).backend->open(choice.index, choice.arch);
  return *device;
}

BackendStatus probe_backend(const fs::path& modules, const Json& request) {
  BackendStatus status;
  request.at("backend").get_to(status.name);
  const Module& module = load_backend(modules, status.name);
  status.kernels = kernels_in(backend_path(modules, status.name));
  try {
    status.devices = module.backend->devices();
  } catch (const std::exception& error) {
    status.device_error = error.what();
  }
  status.versions = {module.backend->versions(), module.toolchain, {}};
  for (const auto& [library, version] : module.library_versions)
    status.versions.libraries.emplace_back(library, version());
  return status;
}

// A variant reads the task's whole-number settings as it does its parameters.
Params params_for(const Entry& entry, const Task& task) {
  ParamValues values = entry.params;
  for (const Setting& setting : all_settings()) {
    if (!setting.is_taken_by(task.problem)) continue;
    const Setting::Value value = setting.of(task.settings);
    if (const int* number = std::get_if<int>(&value)) values.try_emplace(setting.name, *number);
    if (const bool* is_on = std::get_if<bool>(&value)) values.try_emplace(setting.name, *is_on);
    if (const auto* precision = std::get_if<Precision>(&value))
      values.try_emplace(setting.name, precision->digits_or(task.sum_type().digits()));
  }
  return Params(values);
}

class Announcer final : public TrialObserver {
 public:
  Announcer(const EventSink& emit, const std::vector<Entry>& entries)
      : emit_(emit), entries_(entries) {}
  ~Announcer() override { watch_module(nullptr); }
  void running(int contender) override {
    watch_module(contender == kNobody ? nullptr : entries_.at(contender).module.c_str());
    emit_({{"running", contender}});
  }
  void restart_timeout() override { emit_({{"restart_timeout", true}}); }
  void finished(int contender, const Outcome& outcome) override {
    emit_({{"finished", contender}, {"outcome", outcome}});
  }

 private:
  const EventSink& emit_;
  const std::vector<Entry>& entries_;
};

VariantEntry variant_in_module(const Entry& entry, const Task& task) {
  const std::vector<VariantEntry>& variants = load_module(entry.module).variants;
  const auto is_it = [&](const VariantEntry& candidate) {
    return candidate.info.name == entry.variant && candidate.dtype == task.dtype.name() &&
           candidate.problem == task.problem;
  };
  auto variant = std::ranges::find_if(variants, [&](const VariantEntry& candidate) {
    return is_it(candidate) && candidate.dtype_of_c == task.dtype_of_c().name();
  });
  // A form with another type of C will do, as the trial then skips it and gives the reason.
  if (variant == variants.end()) variant = std::ranges::find_if(variants, is_it);
  if (variant == variants.end())
    throw InputError("its module has no {} form of {}", task.dtype.name(), entry.name);
  return *variant;
}

void run_requested_trial(const fs::path& modules, const Json& request, const EventSink& emit) {
  Device& device = requested_device(modules, request);
  auto task = request.at("task").get<Task>();
  if (const auto module = request.at("expression").get<std::string>(); !module.empty())
    task.expression = load_module(module).expression;
  const auto own = request.at("own_matrices").get<std::optional<OwnMatrices>>();
  if (own && own->hash == task.settings.inputs) task.own_matrices = &*own;
  const auto entries = request.at("entries").get<std::vector<Entry>>();
  Announcer announcer(emit, entries);
  std::vector<Contender> contenders;
  std::deque<VariantEntry> variants;
  for (const Entry& entry : entries) {
    // Importing a Python file is not charged to its case, since the file has already been imported
    // once within the timeout.
    announcer.running(entry.is_python() ? Announcer::kNobody : static_cast<int>(variants.size()));
    VariantEntry& variant = variants.emplace_back(
        entry.is_python() ? python_variant(entry, task, device) : variant_in_module(entry, task));
    variant.info.limits = tightened(variant.info.limits, entry.added_limits);
    variant.info.extras = entry.extras;
    contenders.push_back({&variant, params_for(entry, task),
                          fmt::format("{} {} {} {}", entry.name, shape_text(task.sizes()),
                                      task.dtype.name(), entry.shown_params),
                          entry.module, entry.is_only_for_ratios});
  }
  run_trial(task, request.at("protocol").get<Protocol>(), device, contenders, announcer);
}

Json answer(const fs::path& modules, const Json& request, const EventSink& emit) {
  const auto action = request.at("action").get<std::string>();
  if (action == "probe") return probe_backend(modules, request);
  if (action == "ask_python") return ask_python(request.at("question"));
  if (action == "read_python_file")
    return describe_python_file(request.at("file"), request.at("pattern"), request.at("settable"));
  if (action == "trial") {
    run_requested_trial(modules, request, emit);
    return nullptr;
  }
  if (action == "kernels") {
    load_backend(modules, request.at("backend").get<std::string>());  // brings in the runtime
    const auto path = request.at("module").get<std::string>();
    const std::string built_for = load_module(path).backend_name;
    if (request.at("backend") != built_for)
      throw InputError("{} was built for the {} backend, and this run uses {}", path, built_for,
                       request.at("backend").get<std::string>());
    return kernels_in(path);
  }
  Device& device = requested_device(modules, request);
  if (action == "check_matrix_instruction") return device.check_matrix_instruction();
  if (action == "ceilings") return to_object(device.measure_ceilings());
  return device.info();
}

}  // namespace

std::string backend_path(const fs::path& modules, const std::string& name) {
  return modules / (name + ".so");
}

void handle_request(const fs::path& modules, const Json& request, const EventSink& emit) {
  Json last;
  try {
    last["result"] = answer(modules, request, emit);
  } catch (const DeviceLost&) {
    last = {{"lost", true}};
  } catch (const std::exception& error) {
    last = {{"error", error.what()}};
  }
  emit(last);
}

int serve_requests(const fs::path& modules) {
  // A sweep over faulty kernels must not fill the disk with core files.
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  // Slurm signals every process of a job. The runner stops its worker itself, and must not take
  // that signal for a kernel's crash.
  std::signal(SIGTERM, [](int /*signal*/) {});  // SIG_IGN would last through an exec
  std::signal(SIGINT, SIG_IGN);
  // A kernel's own children must still be able to end, as when it closes a pool of processes.
  pthread_atfork(nullptr, nullptr, [] { std::signal(SIGTERM, SIG_DFL); });
  std::signal(SIGPIPE, SIG_IGN);  // a kernel may print after the reader of the log has gone
  fcntl(kWorkerChannel, F_SETFD, FD_CLOEXEC);  // a kernel's own children must not keep it open
  report_crashes_on(kWorkerChannel);
  Channel channel{FileDescriptor(kWorkerChannel)};
  while (const std::optional<Json> request = channel.receive(Channel::kForever)) {
    handle_request(modules, *request, [&](const Json& event) { channel.send(event); });
    std::fflush(stdout);  // what kernels have printed
  }
  return 0;
}

}  // namespace gemmlab
