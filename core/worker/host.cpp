#include "worker/host.hpp"

#include <dlfcn.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <set>

#include "plan/kernel.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "worker/channel.hpp"
#include "worker/messages.hpp"

namespace gemmlab {
namespace {

// Modules stay loaded: a GPU runtime does not survive being unloaded.
const Module& load_module(const std::string& path) {
  // Lazily, as a user's main() may call a library that nothing here links.
  void* handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  void* entry = dlsym(handle, "gemmlab_module");
  if (entry == nullptr) throw InputError("{} is not a gemmlab module", path);
  const Module& module = *reinterpret_cast<const Module* (*)()>(entry)();
  if (module.interface_version != kModuleInterface) {
    throw InputError("{} was built for module interface {}, and this runner has {}; rebuild it",
                     path, module.interface_version, kModuleInterface);
  }
  return module;
}

std::string backend_path(const std::string& name) {
  return (module_folder() / (name + ".so")).string();
}

Device& open_device(const DeviceChoice& choice) {
  // Never destroyed, since the runtime may be gone by the time that statics are.
  static auto& opened = *new std::map<std::string, std::unique_ptr<Device>>;
  std::unique_ptr<Device>& device = opened[to_text(choice)];
  if (!device)
    device = load_module(backend_path(choice.backend)).backend->open(choice.index, choice.arch);
  return *device;
}

std::vector<Offer> offers_in(const std::string& path) {
  const Module& module = load_module(path);
  std::vector<Offer> offers;
  std::set<std::pair<std::string, std::string>> names;  // with their problems
  for (const VariantEntry& variant : module.variants) {
    const auto file = std::ranges::find(module.sources, variant.source, &SourceFile::path);
    const VariantInfo& info = variant.info;
    offers.push_back({info.name, info.summary, variant.problem, variant.dtype, info.params,
                      info.host, path, variant.source,
                      file != module.sources.end() ? file->hash : "", "", info.kernel_regex,
                      info.built_for, info.limits.adds_only});
    names.emplace(info.name, variant.problem);
  }
  // Of several files with one name, the one that is meant for this backend explains best.
  for (const bool meant_for_here : {true, false}) {
    for (const SourceFile& file : module.sources) {
      if (file.absence.empty() || file.absence.starts_with("it is written for") == meant_for_here)
        continue;
      const std::string absence =
          file.name == kBaseline && !meant_for_here
              ? fmt::format("the {} backend has no library for the problem {}", module.backend_name,
                            file.problem)
              : file.absence;
      if (names.emplace(file.name, file.problem).second)
        offers.push_back({file.name, "", file.problem, "", file.params, false, "", file.path,
                          file.hash, absence});
    }
  }
  return offers;
}

BackendStatus probe(const std::string& name) {
  BackendStatus status;
  status.name = name;
  const std::string path = backend_path(name);
  const Module& module = load_module(path);
  status.offers = offers_in(path);
  try {
    status.devices = module.backend->devices();
  } catch (const std::exception& error) {
    status.device_error = error.what();
  }
  status.versions = to_object(module.backend->versions());
  status.versions["toolchain"] = module.toolchain;
  status.versions["libraries"] = Json::object();
  for (const auto& [library, version] : module.library_versions)
    status.versions["libraries"][library] = version();
  return status;
}

class Announcer final : public TrialObserver {
 public:
  explicit Announcer(const EventSink& emit) : emit_(emit) {}
  void running(int contender) override { emit_({{"running", contender}}); }
  void finished(int contender, const Outcome& outcome) override {
    emit_({{"finished", contender}, {"outcome", outcome}});
  }

 private:
  const EventSink& emit_;
};

void run_requested_trial(const Json& request, const EventSink& emit) {
  Device& device = open_device(request.at("device").get<DeviceChoice>());
  const auto task = request.at("task").get<Task>();
  Announcer announcer(emit);
  std::vector<Contender> contenders;
  for (const Entry& entry : request.at("entries").get<std::vector<Entry>>()) {
    announcer.running(static_cast<int>(contenders.size()));
    const std::vector<VariantEntry>& variants = load_module(entry.module).variants;
    const auto variant = std::ranges::find_if(variants, [&](const VariantEntry& candidate) {
      return candidate.info.name == entry.variant && candidate.dtype == task.dtype &&
             candidate.problem == task.problem;
    });
    if (variant == variants.end())
      throw InputError("its module has no {} form of {}", task.dtype, entry.variant);
    ParamValues values = entry.params;
    values.insert(task.keys.begin(), task.keys.end());
    values.try_emplace("threads", task.settings.threads);
    contenders.push_back({&*variant, Params(values),
                          fmt::format("{} {}x{}x{} {} {}", entry.variant, task.m, task.n, task.k,
                                      task.dtype, describe(entry.params))});
  }
  run_trial(task, request.at("protocol").get<Protocol>(), device, contenders, announcer);
}

Json answer(const Json& request, const EventSink& emit) {
  const auto action = request.at("action").get<std::string>();
  if (action == "probe") return probe(request.at("backend").get<std::string>());
  if (action == "trial") {
    run_requested_trial(request, emit);
    return nullptr;
  }
  if (action == "offers") {
    load_module(backend_path(request.at("backend").get<std::string>()));  // brings in the runtime
    const auto path = request.at("module").get<std::string>();
    const std::string built_for = load_module(path).backend_name;
    if (request.at("backend") != built_for)
      throw InputError("{} was built for the {} backend, and this run uses {}", path, built_for,
                       request.at("backend").get<std::string>());
    return offers_in(path);
  }
  Device& device = open_device(request.at("device").get<DeviceChoice>());
  if (action == "check_matrix_instruction") return device.check_matrix_instruction();
  if (action == "ceilings") return to_object(device.measure_ceilings());
  return device.info();
}

}  // namespace

void handle_request(const Json& request, const EventSink& emit) {
  Json last;
  try {
    last["result"] = answer(request, emit);
  } catch (const DeviceLost&) {
    last = {{"lost", true}};
  } catch (const std::exception& error) {
    last = {{"error", error.what()}};
  }
  emit(last);
}

int serve_requests() {
  // A sweep over faulty kernels must not fill the disk with core files.
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  // Slurm signals every process of a job. The runner stops its worker itself, and must not take
  // that signal for a kernel's crash.
  std::signal(SIGTERM, SIG_IGN);
  std::signal(SIGINT, SIG_IGN);
  Channel channel{FileDescriptor(kWorkerChannel)};
  while (const std::optional<Json> request = channel.receive(Channel::kForever)) {
    handle_request(*request, [&](const Json& event) { channel.send(event); });
    std::fflush(stdout);  // what kernels have printed
  }
  return 0;
}

}  // namespace gemmlab
