// `runner doctor`: one report to paste into a bug.
#include <sys/utsname.h>

#include "command.hpp"
#include "compile/compiler.hpp"
#include "plan/device_choice.hpp"
#include "profile/profiler.hpp"
#include "results/output.hpp"
#include "support/errors.hpp"
#include "support/machine.hpp"
#include "worker/worker.hpp"

namespace runner {

using namespace gemmlab;

namespace {

class Doctor {
 public:
  int run() {
    utsname system{};
    uname(&system);
    print_results(fmt::format("gemmlab {} (record schema {}, module interface {})\n",
                              GEMMLAB_VERSION, kRecordSchema, kModuleInterface));
    line("system", fmt::format("{} {} {}", system.sysname, system.release, system.machine));
    line("modules", installation().modules().string());
    line("kernel cache", cache_folder("").string());
    for (const char* name :
         {"DEVICE", "SLURM_JOB_ID", "ROCM_PATH", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
          "CUDA_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION"}) {
      if (std::getenv(name) != nullptr)
        line("environment", fmt::format("{}={}", name, environment(name)));
    }
    for (const BackendTraits& backend : all_backends()) examine(backend);
    print_results(healthy_ ? "\nNo fault found.\n" : "\nThe lines marked FAULT need attention.\n");
    return healthy_ ? exit_code::kOk : exit_code::kCaseFailed;
  }

 private:
  // Each line goes out at once, so a step that hangs shows where.
  static void line(const std::string& topic, const std::string& text) {
    print_results(fmt::format("  {:<20}{}\n", topic, printable(text)));
  }

  void fault(const std::string& topic, const std::string& text) {
    healthy_ = false;
    line(topic, "FAULT: " + text);
  }

  void examine(const BackendTraits& backend) {
    const BackendStatus& status = worker_.probe(backend);
    print_results(fmt::format("\n{} backend\n", status.name));
    const auto problem = [&](const std::string& topic, const std::string& text) {
      status.driver_present ? fault(topic, text) : line(topic, text);
    };
    if (backend.is_native_gpu())
      line("GPU driver", status.driver_present ? "present" : "not present");
    if (!status.load_error.empty()) {
      problem("module", "does not load: " + status.load_error);
      return;
    }
    line("module", "loads");
    for (const auto& [topic, version] : status.versions.platform) {
      if (const auto* text = std::get_if<std::string>(&version))
        line(replaced(topic, "_", " "), *text);
    }
    line("toolchain", status.versions.toolchain);
    const auto vendor = std::ranges::find_if(status.kernels, [](const Kernel& kernel) {
      return kernel.is_baseline() && kernel.problem == kUsualProblem;
    });
    const bool has_vendor = vendor != status.kernels.end() && vendor->absence.empty();
    line("vendor library",
         has_vendor ? replaced(pairs_text(to_object(status.versions.libraries)), "=", " ")
                    : "none: " + (vendor != status.kernels.end() ? vendor->absence
                                                                 : "no variant has that name"));
    const std::string compiler = Compiler(backend, installation(), {}).program();
    line("compiler", compiler + (find_program(compiler)
                                     ? ""
                                     : " (not on this machine, so --kernel needs a filled cache)"));
    if (backend.is_native_gpu()) {
      const auto found = find_profiler(backend.maker, compiler);
      line("profiler", found ? found->string() : how_to_install_profiler(backend.maker));
    }
    if (!status.device_error.empty()) problem("devices", "none: " + status.device_error);
    if (status.device_error.empty() && status.devices.empty()) line("devices", "none");
    for (const DeviceInfo& device : status.devices) examine(device);
  }

  void examine(const DeviceInfo& device) {
    line(device_label(device),
         fmt::format("{}, {}{} units, {:.1f} GiB", device.name,
                     device.emulated ? "" : device.arch + ", ", device.multiprocessors,
                     static_cast<double>(device.memory_bytes) / 0x1p30));
    for (const std::string& arch :
         device.emulated ? Strings{"gfx942", "sm_90"} : Strings{device.arch}) {
      try {
        const MatrixCheck found =
            worker_.check_matrix_instruction({device.backend, device.index, arch});
        line("matrix instruction",
             !found.absence.empty()
                 ? found.absence
                 : found.instruction + " is right" + (device.emulated ? " (emulated)" : ""));
      } catch (const InputError& error) {
        fault("matrix instruction", error.what());
        worker_.stop();
      }
    }
  }

  Worker worker_{installation()};
  bool healthy_ = true;
};

}  // namespace

Command doctor_command() {
  return {"doctor", "Report which backends work, and why not, to paste into a bug", {}, [] {
            return Doctor().run();
          }};
}

}  // namespace runner
