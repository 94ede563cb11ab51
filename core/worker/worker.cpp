#include "worker/worker.hpp"

#include "support/errors.hpp"
#include "support/machine.hpp"
#include "worker/gpu_access.hpp"
#include "worker/link.hpp"
#include "worker/wire.hpp"

namespace gemmlab {
namespace {

void require_built(const Installation& installation, const std::string& backend) {
  const fs::path note = installation.modules() / (backend + ".absent");
  if (fs::exists(note)) throw InputError("it was not built: {}", read_file(note));
  if (!fs::exists(backend_path(installation.modules(), backend)))
    throw InputError(
        "it is not built yet, as `make run` builds only what its own run needs; "
        "`make` builds the rest");
}

}  // namespace

std::string usual_python() {
  const std::string named = environment("GEMMLAB_PYTHON");
  return named.empty() ? "python3" : named;
}

Worker::Worker(Installation installation, bool in_process)
    : lines_(installation), link_(std::make_unique<Link>(std::move(installation), in_process)) {}
Worker::~Worker() = default;

void Worker::stop() {
  link_->stop();
  has_run_kernels_ = has_gpu_runtime_ = false;
  loaded_.clear();
  lines_.forget();
}

void Worker::begin_command(std::optional<OwnMatrices> own_matrices) {
  // A module cannot be unloaded, so only a new process gives its memory back.
  constexpr std::size_t kMostModules = 100;
  if (loaded_.size() > kMostModules) stop();
  own_matrices_ = std::move(own_matrices);
  expressions_.clear();
}

const BackendStatus& Worker::probe(const BackendTraits& backend) {
  if (probed_.contains(backend.name)) return probed_.at(backend.name);
  BackendStatus status;
  status.name = backend.name;
  try {
    require_built(link_->installation(), backend.name);
    has_gpu_runtime_ = has_gpu_runtime_ || !backend.is_host;
    status = link_->ask({{"action", "probe"}, {"backend", backend.name}}).get<BackendStatus>();
  } catch (const InputError& error) {
    status.load_error = error.what();
  }
  std::error_code unreadable;
  status.driver_present = fs::exists(backend.driver_file, unreadable);
  if (status.driver_present && status.devices.empty()) status.obstacle = obstacle_to(backend);
  return probed_[backend.name] = std::move(status);
}

std::vector<Kernel> Worker::kernels_in(const BackendTraits& backend, const std::string& module,
                                       double seconds) {
  loaded_.insert(module);
  return link_->ask({{"action", "kernels"}, {"backend", backend.name}, {"module", module}}, seconds)
      .get<std::vector<Kernel>>();
}

DeviceInfo Worker::open(const DeviceChoice& device) {
  // A GPU's runtime brings threads and signal handlers of its own.
  const bool is_host = find_backend(device.backend)->is_host;
  if (is_host && has_gpu_runtime_) stop();
  has_gpu_runtime_ = !is_host;
  return link_->ask({{"action", "open"}, {"device", device}}).get<DeviceInfo>();
}

Fields Worker::measure_ceilings(const DeviceChoice& device) {
  Fields& known = ceilings_[{device.backend, device.index}];
  if (known.empty()) known = link_->ask({{"action", "ceilings"}, {"device", device}}).get<Fields>();
  return known;
}

MatrixCheck Worker::check_matrix_instruction(const DeviceChoice& device) {
  return link_->ask({{"action", "check_matrix_instruction"}, {"device", device}})
      .get<MatrixCheck>();
}

void Worker::move_into_python(const std::string& program, bool on_gpu) {
  if (link_->in_process())
    throw InputError("--in-process cannot run a Python kernel, whose worker is Python itself");
  if (!find_program(program))
    throw InputError("Python kernels need {}, and there is no such program; name one with --python",
                     shown(program));
  const Installation& files = link_->installation();
  // With -B and -u, Python writes no .pyc files and does not buffer what a kernel prints.
  if (link_->use_command({program, "-B", "-u", files.python_bridge(), files.worker_library(),
                          files.modules(), on_gpu ? "gpu" : "cpu"})) {
    stop();
    probed_.clear();  // PyTorch brings its own vendor's library
  }
  try {
    link_->ask({{"action", "ask_python"}, {"question", {{"action", "start"}}}});
  } catch (const InputError& error) {
    link_->use_command({files.program, "worker"});
    stop();
    throw InputError("{} cannot run Python kernels: {}", program, error.what());
  }
}

PythonSurvey Worker::survey_python() {
  return link_->ask({{"action", "ask_python"}, {"question", {{"action", "survey"}}}})
      .get<PythonSurvey>();
}

PythonFile Worker::read_python_file(const std::string& path, const std::string& pattern,
                                    const Strings& settable, double seconds) {
  loaded_.insert(path);
  try {
    return link_
        ->ask({{"action", "read_python_file"},
               {"file", path},
               {"pattern", pattern},
               {"settable", settable}},
              seconds)
        .get<PythonFile>();
  } catch (const FileFault& fault) {
    if (fault.cause != Cause::kTimeout) throw;
    throw FileFault(
        fault.cause,
        fmt::format(
            "importing it took over {:g} s. Put its tests and benchmarks under `if __name__ == "
            "\"__main__\":`, or raise --timeout",
            seconds));
  }
}

}  // namespace gemmlab
