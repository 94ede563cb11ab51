// `runner inspect`: what the compiler made of a kernel. It needs no GPU.
#include <spdlog/spdlog.h>

#include "cases/case_options.hpp"
#include "common_options.hpp"
#include "inspect/inspection.hpp"
#include "plan/device_choice.hpp"
#include "plan/modules.hpp"
#include "results/output.hpp"
#include "support/errors.hpp"
#include "support/values.hpp"

namespace runner {

using namespace gemmlab;

namespace {

struct InspectOptions {
  CaseOptions cases;
  std::string format = "table";
  bool source = false;
};

Strings inspect_formats() { return {"table", "json", "jsonl"}; }

class Inspect {
 public:
  explicit Inspect(const InspectOptions& options)
      : options_(options),
        format_(parse_choice({options.format, "--format"}, "format", inspect_formats())),
        request_(options.cases.request()),
        job_(request_) {}

  int run() {
    choose_arch();
    compiler_ = job_.load_kernels(backend()).compiler().program();
    const std::vector<Plan> plans = job_.plans({.baseline_beside_user_kernels = false});
    open_launch_reader();
    Strings refusals;
    for (const auto& [setup, task] : distinct_cases(plans)) {
      if (const std::string refusal = inspect(setup, task); !refusal.empty())
        add_once(refusals, fmt::format("{} on {}: {}", setup.kernel->name, arch_->name, refusal));
    }
    if (found_.empty()) throw InputError("there is nothing to inspect. {}", joined(refusals, "; "));
    for (const std::string& refusal : refusals) spdlog::info("left out {}", refusal);
    if (format_ != "table") print_results(render(format_named(format_), found_));
    return exit_code::kOk;
  }

 private:
  [[nodiscard]] const BackendTraits& backend() const { return backend_for(*arch_); }

  // Takes each setup once for each of the config's `cases`, at its first shape there. A setup is
  // left out if an earlier one compiles to the same code.
  [[nodiscard]] std::vector<std::pair<Setup, Task>> distinct_cases(
      const std::vector<Plan>& plans) const {
    using Code = std::tuple<const Kernel*, ElementType, ParamValues, Settings>;
    std::vector<std::pair<Setup, Task>> cases;
    std::set<Code> shown;
    for (const Plan& plan : plans) {
      std::set<Code> seen;
      for (const auto& [task, setups] : job_.groups_of({&plan, 1})) {
        const Settings operands =
            with_problems_own({.layout = task.settings.layout}, task.settings);
        for (const Setup& setup : setups) {
          if (seen.emplace(setup.kernel, setup.dtype, setup.params, operands).second &&
              shown.emplace(setup.kernel, setup.dtype, values_to_build(setup, task), operands)
                  .second)
            cases.emplace_back(setup, task);
        }
      }
    }
    return cases;
  }

  // Returns the local GPU's architecture. Without one, it is the usual one of the named backend, or
  // else of the first backend whose module loads.
  std::string likely_arch(const BackendTraits* named) {
    for (const BackendTraits* gpu : native_gpu_backends()) {
      for (const DeviceInfo& device : job_.probe(*gpu).devices) {
        if (find_arch(device.arch) != nullptr) return device.arch;
      }
    }
    if (named != nullptr && named->is_native_gpu()) return named->usual_arch;
    for (const BackendTraits* gpu : native_gpu_backends()) {
      if (job_.probe(*gpu).load_error.empty()) return gpu->usual_arch;
    }
    return native_gpu_backends().back()->usual_arch;
  }

  void choose_arch() {
    const Config& config = job_.config();
    const BackendTraits* named = find_backend(kind_of_device(config.device));
    if (named != nullptr && !named->takes_hip_source)
      throw InputError("inspect reads the code of the hip and cuda backends, not that of {}",
                       named->name);
    const std::string name = config.given.contains("arch") ? config.arch : likely_arch(named);
    arch_ = find_arch(name);
    if (arch_->is_amd() && arch_->wave != 64)
      throw InputError("inspect knows the occupancy rules of Instinct and NVIDIA GPUs, not of {}",
                       name);
  }

  // Which instance of a template runs, and in what block, is decided by the variant's host code.
  // A GPU of that architecture can tell without running it, and so can the cpu backend.
  void open_launch_reader() {
    const std::vector<DeviceInfo>& gpus = job_.probe(backend()).devices;
    const bool on_gpu = !gpus.empty() && gpus.front().arch == arch_->name;
    JobRequest request = request_;
    request.layers.flags["device"] = {
        {on_gpu ? backend().name + ":0" : host_backend().name, "inspect"}};
    request.layers.flags["arch"] = {{std::string(arch_->name), "inspect"}};
    try {
      reader_ = std::make_unique<Job>(request);
      reader_sweep_ = &reader_->open_device();
      for (const Plan& plan : reader_->plans({.baseline_beside_user_kernels = false}))
        std::ranges::copy(plan.setups, std::back_inserter(reader_setups_));
    } catch (const InputError& error) {
      spdlog::debug("launches cannot be read: {}", error.what());
    }
  }

  std::vector<KernelUse> launches_of(const Setup& setup, const Task& task) {
    for (const Setup& twin : reader_setups_) {
      if (twin.kernel->name != setup.kernel->name || twin.dtype != setup.dtype ||
          twin.params != setup.params || twin.kernel->file != setup.kernel->file)
        continue;
      const Result result =
          reader_sweep_->run({task, {twin}}, {.dry_run = true, .list_kernels = true}).front();
      if (result.has_failed()) spdlog::warn("{}: {}", setup.kernel->name, result.outcome.reason);
      return result.outcome.kernels;
    }
    return {};
  }

  // Shows the setup's kernels. If it cannot, it returns the reason.
  std::string inspect(const Setup& setup, const Task& task) {
    const std::string& name = setup.kernel->name;
    if (setup.kernel->is_baseline()) return "it is a library's code";
    if (!setup.refusal.empty()) return setup.refusal;
    if (!task.settings.layout.is_served_by(setup.kernel->layouts))
      return task.settings.layout.refusal_by(setup.kernel->layouts);
    const BuiltModule built =
        setup.kernel->build(values_to_build(setup, task), {std::string(arch_->name)});
    if (built.path.empty()) return "it could not be built for that: " + first_error(built.log);
    std::vector<MachineCode> kernels =
        (arch_->is_amd() ? read_amd_code : read_nvidia_code)(built.path, compiler_);
    const std::vector<KernelUse> launches = launches_of(setup, task);

    const auto launch_of = [&](const MachineCode& code) {
      const auto found =
          std::ranges::find(launches, demangled(code.symbol),
                            [](const KernelUse& use) { return demangled(use.symbol); });
      return found == launches.end() ? nullptr : &*found;
    };
    const auto has_its_name = [&](const MachineCode& code) {
      const std::string symbol = demangled(code.symbol);
      const Strings launched = split(setup.kernel->kernel_regex, '|');
      return setup.kernel->reads_as_told
                 ? std::ranges::any_of(
                       launched,
                       [&](const std::string& one) {
                         return ("::" + symbol.substr(0, symbol.find('<'))).ends_with("::" + one);
                       })
                 : contains(symbol, setup.kernel->entry.empty() ? name : setup.kernel->entry);
    };
    std::ranges::stable_sort(kernels, {}, launch_of);  // into the order of the launches
    const bool any_launched = std::ranges::any_of(kernels, launch_of);
    const bool any_named = std::ranges::any_of(kernels, has_its_name);
    for (const MachineCode& code : kernels) {
      if (any_launched ? launch_of(code) != nullptr : !any_named || has_its_name(code))
        show(setup, task.settings.layout, code, launch_of(code));
    }
    return kernels.empty() ? "its file has no kernel" : "";
  }

  void show(const Setup& setup, GemmLayout layout, const MachineCode& code,
            const KernelUse* launch) {
    Json entry{
        {"variant", setup.kernel->name}, {"dtype", setup.dtype.name()}, {"params", setup.params}};
    const bool is_usual = layout == GemmLayout();
    if (!is_usual) entry["layout"] = layout;
    // A kernel's launch bounds say more about its block than a guess does.
    std::optional<KernelUse> use = launch != nullptr ? std::optional(*launch) : std::nullopt;
    if (use && setup.kernel->invocation.block_is_open && code.most_threads > 0 &&
        !job_.config().flagged.contains("params.block"))
      use->block_threads = code.most_threads;
    entry.update(inspection_of(*arch_, code, use ? &*use : nullptr));
    if (format_ == "table") {
      print_results(fmt::format(
          "{}{} ({}) on {}\n{}{}", found_.empty() ? "" : "\n", printable(setup.name()),
          setup.dtype.name() + (is_usual ? "" : ", " + layout.name()), arch_->name,
          render_inspection(entry), options_.source ? "\n" + render_listing(code) : ""));
    }
    if (options_.source) entry["listing"] = render_listing(code);
    found_.push_back(std::move(entry));
  }

  const InspectOptions& options_;
  std::string format_;
  JobRequest request_;
  Job job_;
  const Arch* arch_ = nullptr;
  fs::path compiler_;
  std::unique_ptr<Job> reader_;
  Sweep* reader_sweep_ = nullptr;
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
  command.options.push_back(format_option(options->format, inspect_formats()));
  return command;
}

}  // namespace runner
