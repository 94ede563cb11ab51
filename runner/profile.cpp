// `runner profile`: one warmed-up launch of each case under the platform's profiler.
#include <spdlog/spdlog.h>

#include "backends/arch.hpp"
#include "case_options.hpp"
#include "hotspot_options.hpp"
#include "plan/device_choice.hpp"
#include "profile/profiler.hpp"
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
      : options_(options), request_(options.cases.request()), bench_(request_) {}

  int run() {
    choose_platform();
    const std::vector<Group> groups = bench_.groups({.baseline_beside_user_kernels = false});
    // A new folder for each run, so that old traces are neither lost nor mistaken for new ones.
    for (int number = 1; folder_.empty() || fs::exists(folder_); ++number)
      folder_ = fs::path(options_.folder) / fmt::format("run-{}", number);
    for (auto [task, setups] : groups) {
      task.settings.batch = 1;  // a profiler takes one launch
      for (const Setup& setup : setups) {
        std::string label = trimmed(setup.kernel->offer.name + " " + describe(setup.params));
        if (groups.size() > 1) label += " " + task_name(task_fields(task));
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
    const Config& config = bench_.config();
    const Strings device = split(lowercase(config.device.text), ':');
    if (!contains(Strings{"auto", "gpu", "hip", "cuda"}, device[0]))
      throw InputError("profile needs a GPU, and the device is {}", shown(config.device.text));
    job_.backend = device[0] == "hip" || device[0] == "cuda" ? device[0] : guess_backend();
    device_ = job_.backend + (device.size() > 1 ? ":" + device[1] : "");
    const std::vector<DeviceInfo>& here = bench_.probe(job_.backend).devices;
    job_.arch = here.empty() || config.given.contains("arch") ? config.arch : here.front().arch;
    bench_.load_kernels(job_.backend);
    const auto profiler = find_profiler(job_.backend, bench_.compiler().program());
    if (!profiler && !options_.dry_run)
      throw InputError("{}", how_to_install_profiler(job_.backend));
    const bool on_path = find_program(profiler_name(job_.backend)).has_value();
    job_.profiler = profiler && !on_path ? profiler->string() : profiler_name(job_.backend);
    job_.extra_arguments = options_.profiler_arguments;
    job_.timed_launch = Protocol{1, config.protocol.warmup}.fewest_launches();
  }

  std::string guess_backend() {
    const char* of_arch = find_arch(bench_.config().arch)->is_amd() ? "hip" : "cuda";
    if (bench_.config().given.contains("arch")) return of_arch;
    for (const char* backend : {"hip", "cuda"}) {
      if (options_.launcher.empty() && !bench_.probe(backend).devices.empty()) return backend;
    }
    for (const char* backend : {"hip", "cuda"}) {
      if (find_profiler(backend, {})) return backend;
    }
    return bench_.probe("hip").load_error.empty() ? "hip" : "cuda";
  }

  void profile(const Task& task, const Setup& setup, const std::string& label) {
    std::string name = label;
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    job_.variant = setup.kernel->offer.name;
    job_.kernel_regex = setup.kernel->offer.kernel_regex;
    job_.folder = folder_ / fmt::format("{}-{}", ++jobs_, name);
    const fs::path record_file = job_.folder / "record.jsonl";
    job_.program = shell_words(options_.launcher);
    job_.program.insert(job_.program.end(),
                        {own_program(), "--in-process", "--no-vendor", "--device", device_});
    for (const std::string& word : case_flags(task, setup, bench_.config(), request_.cache_dir))
      job_.program.push_back(word);
    job_.program.insert(job_.program.end(),
                        {"--warmup", std::to_string(bench_.config().protocol.warmup),
                         "--repetitions", "1", "--output", record_file});
    const Strings command = profiler_command(job_);
    if (options_.dry_run) {
      print_results(
          fmt::format("{}\n{}\n", shell_line({"mkdir", "-p", job_.folder}), shell_line(command)));
      return;
    }

    fs::create_directories(job_.folder);
    spdlog::info("profiling {}", label);
    spdlog::debug("{}", shell_line(command));
    const Finished finished = run_program(command);
    if (!passed(record_file, label)) return;
    const Strings files = collect_traces(job_, finished);
    const std::vector<Trace> found = read_traces(files);
    for (Trace trace : found) {
      trace.label = found.size() == 1 ? label : job_.variant + ": " + trace.label;
      traces_.push_back(std::move(trace));
    }
    name_viewers();
  }

  // A wrong kernel gets no profile, as it gets no speed.
  bool passed(const fs::path& record_file, const std::string& label) {
    const Record record =
        fs::exists(record_file) ? Json::parse(read_file(record_file), nullptr, false) : Json();
    if (!record.is_object() || record["status"] == status::kPass) return true;
    spdlog::warn("{} is not profiled; it is {}: {}", label, record.value("status", ""),
                 record.value("reason", ""));
    if (is_failure(record)) status_ = exit_code::kCaseFailed;
    return false;
  }

  void name_viewers() const {
    for (const fs::path& found : fs::recursive_directory_iterator(job_.folder)) {
      if (found.filename().string().starts_with("ui_output_agent_"))
        spdlog::info("open {} in ROCprof Compute Viewer", found.string());
      if (found.extension() == ".ncu-rep")
        spdlog::info("open {} in Nsight Compute", found.string());
    }
  }

  const ProfileOptions& options_;
  BenchRequest request_;
  Bench bench_;
  ProfileJob job_;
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
                  "Run kernels under rocprofv3 or ncu, and show where their time goes",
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
