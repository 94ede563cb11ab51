// `runner profile`: one warmed-up launch of each case under the platform's profiler.
#include <spdlog/spdlog.h>

#include "analysis/counting.hpp"
#include "analysis/hotspot_options.hpp"
#include "backends/arch.hpp"
#include "cases/case_options.hpp"
#include "plan/device_choice.hpp"
#include "profile/profiler.hpp"
#include "results/output.hpp"
#include "results/task_text.hpp"
#include "support/errors.hpp"

namespace runner {

using namespace gemmlab;

namespace {

struct ProfileOptions {
  CaseOptions cases;
  HotspotOptions hotspots;
  Strings profiler_arguments;
  std::string launcher, folder = "profile";
  bool dry_run = false;
};

class Profile {
 public:
  explicit Profile(const ProfileOptions& options)
      : options_(options), job_(options.cases.request()) {}

  int run() {
    if (const BackendTraits* named = find_backend(kind_of_device(job_.config().device));
        named != nullptr && named->is_host) {
      if (options_.dry_run || !options_.launcher.empty() || !options_.profiler_arguments.empty())
        throw InputError(
            "--dry-run, --launcher and --profiler-arg are for a GPU's profiler, and the cpu "
            "backend needs none");
      return count_requests(job_, options_.hotspots);
    }
    choose_platform();
    const std::vector<Group> groups = job_.groups({.baseline_beside_user_kernels = false});
    // Each run gets a new folder, so that old traces are neither lost nor mistaken for new ones.
    for (int number = 1; folder_.empty() || fs::exists(folder_); ++number)
      folder_ = fs::path(options_.folder) / fmt::format("run-{}", number);
    for (auto [task, setups] : groups) {
      task.settings.batch = 1;  // a profiler takes one launch
      for (const Setup& setup : setups) {
        std::string label = setup.name();
        if (groups.size() > 1) label += " " + task_name(task);
        setup.refusal.empty() ? profile(task, setup, label)
                              : spdlog::warn("{} is skipped: {}", label, setup.refusal);
      }
    }
    if (!traces_.empty()) options_.hotspots.show(traces_);
    if (traces_.empty() && status_ == exit_code::kOk && (!options_.dry_run || jobs_ == 0))
      throw InputError("nothing could be profiled");
    return status_;
  }

 private:
  // The GPU may be on another node, so this only picks the platform. The device is chosen there.
  void choose_platform() {
    const Config& config = job_.config();
    const Strings device = split(lowercase(config.device.text), ':');
    const BackendTraits* named = find_backend(device[0]);
    if (named != nullptr ? !named->is_native_gpu() : device[0] != "auto" && device[0] != "gpu")
      throw InputError("profile needs a GPU or the cpu backend, and the device is {}",
                       shown(config.device.text));
    const BackendTraits& backend = named != nullptr ? *named : guess_backend();
    profile_.maker = backend.maker;
    device_ = backend.name + (device.size() > 1 ? ":" + device[1] : "");
    const std::vector<DeviceInfo>& here = job_.probe(backend).devices;
    profile_.arch = here.empty() || config.given.contains("arch") ? config.arch : here.front().arch;
    const auto profiler =
        find_profiler(backend.maker, job_.load_kernels(backend).compiler().program());
    if (!profiler && !options_.dry_run)
      throw InputError("{}\nWith no GPU, --device cpu counts the memory requests of each line.",
                       how_to_install_profiler(backend.maker));
    const bool on_path = find_program(profiler_name(backend.maker)).has_value();
    profile_.profiler = profiler && !on_path ? profiler->string() : profiler_name(backend.maker);
    profile_.extra_arguments = options_.profiler_arguments;
    profile_.timed_launch = Protocol{1, config.protocol.warmup}.fewest_launches();
  }

  const BackendTraits& guess_backend() {
    if (job_.config().given.contains("arch")) return backend_for(*find_arch(job_.config().arch));
    for (const BackendTraits* backend : native_gpu_backends()) {
      if (options_.launcher.empty() && !job_.probe(*backend).devices.empty()) return *backend;
    }
    for (const BackendTraits* backend : native_gpu_backends()) {
      if (find_profiler(backend->maker, {})) return *backend;
    }
    for (const BackendTraits* backend : native_gpu_backends()) {
      if (job_.probe(*backend).load_error.empty()) return *backend;
    }
    return *native_gpu_backends().back();
  }

  void profile(const Task& task, const Setup& setup, const std::string& label) {
    std::string name = label;
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    profile_.variant = setup.kernel->name;
    profile_.kernel_regex = setup.kernel->kernel_regex;
    profile_.folder = folder_ / fmt::format("{}-{}", ++jobs_, name);
    const fs::path record_file = profile_.folder / "record.jsonl";
    profile_.program = shell_words(options_.launcher);
    profile_.program.push_back(installation().program);
    // The profiler follows a Python kernel into its worker.
    if (setup.kernel->script.empty()) profile_.program.emplace_back("--in-process");
    profile_.program.insert(profile_.program.end(), {"--no-vendor", "--device", device_});
    for (const std::string& word : case_flags(task, setup, job_)) profile_.program.push_back(word);
    profile_.program.insert(profile_.program.end(),
                            {"--warmup", std::to_string(job_.config().protocol.warmup),
                             "--repetitions", "1", "--output", record_file});
    const Strings command = profiler_command(profile_);
    if (options_.dry_run) {
      print_results(fmt::format("{}\n{}\n", shell_line({"mkdir", "-p", profile_.folder}),
                                shell_line(command)));
      return;
    }

    fs::create_directories(profile_.folder);
    spdlog::info("profiling {}", label);
    spdlog::debug("{}", shell_line(command));
    const Finished finished = run_program(command);
    if (!passed(record_file, label)) return;
    const Strings files = collect_traces(profile_, finished);
    const std::vector<Trace> found = read_traces(files);
    for (Trace trace : found) {
      trace.label = found.size() == 1 ? label : profile_.variant + ": " + trace.label;
      traces_.push_back(std::move(trace));
    }
    name_viewers();
  }

  // A wrong kernel gets no profile, as it gets no speed.
  bool passed(const fs::path& record_file, const std::string& label) {
    if (!fs::exists(record_file)) return true;
    const std::vector<StoredRecord> records = records_in(JsonFile(record_file));
    if (records.empty() || records[0].passed()) return true;
    spdlog::warn("{} is not profiled; it is {}: {}", label, records[0].status_name,
                 records[0].reason);
    if (records[0].has_failed()) status_ = exit_code::kCaseFailed;
    return false;
  }

  void name_viewers() const {
    for (const fs::path& found : fs::recursive_directory_iterator(profile_.folder)) {
      if (found.filename().string().starts_with("ui_output_agent_"))
        spdlog::info("open {} in ROCprof Compute Viewer", found.string());
      if (found.extension() == ".ncu-rep")
        spdlog::info("open {} in Nsight Compute", found.string());
    }
  }

  const ProfileOptions& options_;
  Job job_;
  ProfileJob profile_;
  std::string device_;
  fs::path folder_;
  std::vector<Trace> traces_;
  int jobs_ = 0;
  int status_ = exit_code::kOk;
};

}  // namespace

Command profile_command() {
  const auto options = std::make_shared<ProfileOptions>();
  Command command{"profile",
                  "Show where a kernel's time goes, or with no GPU count its memory requests",
                  {},
                  [options] {
                    options->hotspots.validate();
                    return Profile(*options).run();
                  }};
  options->cases.declare(command.options);
  options->hotspots.declare(command.options);
  command.options.push_back(
      {"--profiler-arg", "ARGUMENT",
       "One more argument for the profiler, as in --profiler-arg=--att-target-cu=2",
       &options->profiler_arguments});
  command.options.push_back({"--launcher", "COMMAND",
                             "Goes between the profiler and the program, as in 'srun -n 1'",
                             &options->launcher});
  command.options.push_back(
      {"--output-dir", "FOLDER", "Where the profiler's files go (profile)", &options->folder});
  command.options.push_back(
      {"--dry-run", "", "Print the commands, and run nothing", &options->dry_run});
  return command;
}

}  // namespace runner
