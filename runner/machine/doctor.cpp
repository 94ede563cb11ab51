// `runner doctor`: what works on this machine, and why the rest does not.
#include <sys/utsname.h>

#include "command.hpp"
#include "compile/compiler.hpp"
#include "inspect/disassemblers.hpp"
#include "machine/self_tests.hpp"
#include "plan/device_choice.hpp"
#include "profile/profiler.hpp"
#include "results/output.hpp"
#include "support/errors.hpp"
#include "support/machine.hpp"
#include "worker/worker.hpp"

namespace runner {

using namespace gemmlab;

namespace {

struct DoctorOptions {
  std::string report, python = usual_python();
  bool overwrite = false;
};

class Doctor {
 public:
  explicit Doctor(const DoctorOptions& options) : python_(options.python) {
    if (options.report.empty()) return;
    report_ = std::make_unique<ResultFile>(options.report, options.overwrite);
    report_->replace("");
  }

  int run() {
    utsname system{};
    uname(&system);
    say(fmt::format("{} (record schema {}, module interface {})\n", version_text(), kRecordSchema,
                    kModuleInterface));
    line("system", fmt::format("{} {} {}", system.sysname, system.release, system.machine));
    line("modules", installation().modules().string());
    line("kernel cache", cache_folder("").string());
    tool("addr2line", "the source lines of crashes and races",
         find_program("addr2line").value_or("it was not found, and comes with binutils"));
    for (const char* name :
         {"DEVICE", "SLURM_JOB_ID", "ROCM_PATH", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
          "CUDA_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION", "ROCBLAS_USE_HIPBLASLT",
          "OPENBLAS_CORETYPE"}) {
      if (std::getenv(name) != nullptr)
        line("environment", fmt::format("{}={}", name, environment(name)));
    }
    for (const BackendTraits& backend : all_backends()) examine(backend);
    examine_python();
    if (report_) {
      worker_.stop();
      for (const BackendTraits& backend : all_backends()) try_out(backend);
    }
    say(healthy_ ? "\nNo fault found.\n" : "\nThe lines marked FAULT need attention.\n");
    return healthy_ ? exit_code::kOk : exit_code::kCaseFailed;
  }

 private:
  // The text is written at once, so that the output shows which step hangs.
  void say(const std::string& text) {
    if (report_) report_->append(text);
    print_results(text);
  }

  void line(const std::string& topic, const std::string& text) {
    say(fmt::format("  {:<20}{}\n", topic, printable(text)));
  }

  // An optional program, whose lack is no fault.
  void tool(const std::string& name, const std::string& purpose, const std::string& state) {
    line(name, fmt::format("for {}: {}", purpose, state));
  }

  void fault(const std::string& topic, const std::string& text) {
    healthy_ = false;
    line(topic, "FAULT: " + text);
  }

  void examine(const BackendTraits& backend) {
    const BackendStatus& status = worker_.probe(backend);
    say(fmt::format("\n{} backend\n", status.name));
    const auto problem = [&](const std::string& topic, const std::string& text) {
      status.driver_present ? fault(topic, text) : line(topic, text);
    };
    if (backend.is_native_gpu())
      line("GPU driver", status.driver_present ? "present" : "not present");
    if (!status.obstacle.empty()) fault("GPU access", status.obstacle);
    if (!status.load_error.empty()) {
      problem("module", "cannot be used: " + status.load_error);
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
      tool(profiler_name(backend.maker), "profile",
           found ? found->string() : how_to_install_profiler(backend.maker));
      for (const std::string& name : disassemblers_for(backend.maker)) {
        try {
          tool(name, "inspect", find_disassembler(name, compiler));
        } catch (const InputError& missing) {
          tool(name, "inspect", missing.what());
        }
      }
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
        const DeviceChoice choice{device.backend, device.index, arch};
        if (!device.emulated)
          line("power sensor", worker_.open(choice).has_power_sensor
                                   ? "can be read"
                                   : "none, so --sustained gives no energy");
        const MatrixCheck found = worker_.check_matrix_instruction(choice);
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

  // Nothing here is a fault, as only some runs need it.
  void examine_python() {
    say("\nPython, for kernels in .py files and matrices in .npy files\n");
    try {
      Worker worker(installation());
      worker.move_into_python(python_, false);
      const PythonSurvey found = worker.survey_python();
      line("program", found.program + ", version " + found.version);
      for (const auto& [package, state] : found.packages) line(package, state);
    } catch (const InputError& error) {
      line("program", std::string("none: ") + error.what());
    }
  }

  void try_out(const BackendTraits& backend) {
    const std::vector<DeviceInfo>& devices = worker_.probe(backend).devices;
    if (devices.empty()) return;
    say(fmt::format("\nself-tests on {}\n", device_label(devices.front())));
    for (const SelfTest& test : self_tests_for(backend, devices.front())) {
      report_->append(fmt::format("\n$ runner {}\n", shell_line(test.arguments)));
      const SelfTestRun ran = run_self_test(test);
      report_->append(ran.log);
      if (ran.exit_code == exit_code::kOk) {
        line(test.topic, "passes");
      } else if (test.may_lack_tools && ran.exit_code == exit_code::kBadInput) {
        line(test.topic, "could not be tried; the report says why");
      } else {
        fault(test.topic, fmt::format("exit status {}; the report has its output", ran.exit_code));
      }
    }
  }

  std::string python_;
  std::unique_ptr<ResultFile> report_;
  Worker worker_{installation()};
  bool healthy_ = true;
};

}  // namespace

Command doctor_command() {
  const auto options = std::make_shared<DoctorOptions>();
  return {"doctor",
          "Report which backends work, and why not",
          {{"--report", "FILE", "Also run the self-tests, and write all that a bug report needs",
            &options->report},
           {"--python", "PROGRAM", "The Python to look at (python3)", &options->python},
           {"--overwrite", "", "Replace that file if it is not empty", &options->overwrite}},
          [options] { return Doctor(*options).run(); }};
}

}  // namespace runner
