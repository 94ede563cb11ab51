// `runner inspect`: what the compiler made of a kernel. It needs no GPU.
#include <spdlog/spdlog.h>

#include "case_options.hpp"
#include "inspect/inspection.hpp"
#include "measure/resources.hpp"
#include "plan/modules.hpp"
#include "plan/values.hpp"
#include "support/errors.hpp"

namespace runner {

using namespace gemmlab;

namespace {

struct InspectOptions {
  CaseOptions cases;
  std::string format = "table";
  bool source = false;
};

class Inspect {
 public:
  explicit Inspect(const InspectOptions& options)
      : options_(options),
        format_(parse_choice({options.format, "--format"}, "format", {"table", "json", "jsonl"})),
        request_(options.cases.request()),
        bench_(request_) {}

  int run() {
    if (lowercase(bench_.config().device.text).starts_with("opencl"))
      throw InputError("inspect reads the code of the hip and cuda backends, not that of opencl");
    choose_arch();
    bench_.load_kernels(backend());
    const std::vector<Group> groups = bench_.groups({.baseline_beside_user_kernels = false});
    open_launch_reader();
    Strings refusals;
    std::set<std::tuple<const Kernel*, std::string, ParamValues, KeyValues>> seen;
    for (const auto& [task, setups] : groups) {
      for (const Setup& setup : setups) {
        // Once, at its first shape.
        if (!seen.emplace(setup.kernel, setup.dtype, setup.params, task.keys).second) continue;
        if (const std::string refusal = inspect(setup, task); !refusal.empty()) {
          add_once(refusals,
                   fmt::format("{} on {}: {}", setup.kernel->offer.name, arch_->name, refusal));
        }
      }
    }
    if (found_.empty()) throw InputError("there is nothing to inspect. {}", joined(refusals, "; "));
    for (const std::string& refusal : refusals) spdlog::info("left out {}", refusal);
    if (format_ != "table") print_results(render(format_named(format_), found_));
    return exit_code::kOk;
  }

 private:
  [[nodiscard]] std::string backend() const { return arch_->is_amd() ? "hip" : "cuda"; }

  // The one that is named, else the local GPU's, else the first that there is a compiler for.
  void choose_arch() {
    std::string name = bench_.config().arch;
    if (!bench_.config().given.contains("arch")) {
      if (bench_.config().device.text.starts_with("cuda") ||
          !bench_.probe("hip").load_error.empty())
        name = "sm_90";
      for (const char* gpu : {"cuda", "hip"}) {
        for (const DeviceInfo& device : bench_.probe(gpu).devices)
          name = find_arch(device.arch) != nullptr ? device.arch : name;
      }
    }
    arch_ = find_arch(name);
    if (arch_->is_amd() && arch_->wave != 64)
      throw InputError("inspect knows the occupancy rules of Instinct and NVIDIA GPUs, not of {}",
                       name);
  }

  // Which instance of a template runs, and in what block, is decided by the variant's host code.
  // A GPU of that architecture can tell without running it, and so can the cpu backend.
  void open_launch_reader() {
    const std::vector<DeviceInfo>& gpus = bench_.probe(backend()).devices;
    const bool on_gpu = !gpus.empty() && gpus.front().arch == arch_->name;
    BenchRequest request = request_;
    request.layers.flags["device"] = {{on_gpu ? backend() + ":0" : "cpu", "inspect"}};
    request.layers.flags["arch"] = {{std::string(arch_->name), "inspect"}};
    try {
      reader_ = std::make_unique<Bench>(request);
      reader_->open_device();
      for (const Plan& plan : reader_->plans({.baseline_beside_user_kernels = false}))
        std::ranges::copy(plan.setups, std::back_inserter(reader_setups_));
    } catch (const InputError& error) {
      spdlog::debug("launches cannot be read: {}", error.what());
    }
  }

  std::vector<KernelUse> launches_of(const Setup& setup, const Task& task) {
    for (const Setup& twin : reader_setups_) {
      if (twin.kernel->offer.name != setup.kernel->offer.name || twin.dtype != setup.dtype ||
          twin.params != setup.params || twin.kernel->offer.source != setup.kernel->offer.source)
        continue;
      const Record record =
          reader_->run(task, {.dry_run = true, .list_kernels = true}, {twin}).front();
      if (is_failure(record))
        spdlog::warn("{}: {}", setup.kernel->offer.name, record.value("reason", ""));
      return record.value("kernels", std::vector<KernelUse>{});
    }
    return {};
  }

  // Returns why it could not.
  std::string inspect(const Setup& setup, const Task& task) {
    const std::string& name = setup.kernel->offer.name;
    if (name == kBaseline) return "it is a library's code";
    if (!setup.refusal.empty()) return setup.refusal;
    const BuiltModule built =
        setup.kernel->build(values_to_build(setup, task), std::string(arch_->name));
    if (built.path.empty()) return "it does not compile: " + first_error(built.log);
    const std::vector<MachineCode> kernels = (arch_->is_amd() ? read_amd_code : read_nvidia_code)(
        built.path, bench_.compiler().program());
    const std::vector<KernelUse> launches = launches_of(setup, task);

    const auto launch_of = [&](const MachineCode& code) {
      const auto found =
          std::ranges::find(launches, demangled(code.symbol),
                            [](const KernelUse& use) { return demangled(use.symbol); });
      return found == launches.end() ? nullptr : &*found;
    };
    const auto has_its_name = [&](const MachineCode& code) {
      return contains(demangled(code.symbol), name);
    };
    const bool any_launched = std::ranges::any_of(kernels, launch_of);
    const bool any_named = std::ranges::any_of(kernels, has_its_name);
    for (const MachineCode& code : kernels) {
      if (any_launched ? launch_of(code) != nullptr : !any_named || has_its_name(code))
        show(setup, code, launch_of(code));
    }
    return kernels.empty() ? "its file has no kernel" : "";
  }

  void show(const Setup& setup, const MachineCode& code, const KernelUse* launch) {
    Json entry{
        {"variant", setup.kernel->offer.name}, {"dtype", setup.dtype}, {"params", setup.params}};
    entry.update(inspection_of(*arch_, code, launch));
    if (format_ == "table") {
      print_results(
          fmt::format("{}{} ({}) on {}\n{}{}", found_.empty() ? "" : "\n",
                      printable(trimmed(setup.kernel->offer.name + " " + describe(setup.params))),
                      setup.dtype, arch_->name, render_inspection(entry),
                      options_.source ? "\n" + render_listing(code) : ""));
    }
    if (options_.source) entry["listing"] = render_listing(code);
    found_.push_back(std::move(entry));
  }

  const InspectOptions& options_;
  std::string format_;
  BenchRequest request_;
  Bench bench_;
  const Arch* arch_ = nullptr;
  std::unique_ptr<Bench> reader_;
  std::vector<Setup> reader_setups_;
  std::vector<Json> found_;
};

}  // namespace

Command inspect_command() {
  const auto options = std::make_shared<InspectOptions>();
  Command command{"inspect",
                  "Show a kernel's registers, occupancy and main loop, from its machine code",
                  {},
                  [options] { return Inspect(*options).run(); }};
  options->cases.declare(command.options);
  command.options.push_back(
      {"--source", "", "Add the disassembly, under its source lines", &options->source});
  command.options.push_back(
      {"--format", "FORMAT", "table, json or jsonl (table)", &options->format});
  return command;
}

}  // namespace runner
