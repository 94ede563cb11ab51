#include "worker/gpu_access.hpp"

#include <fcntl.h>
#include <grp.h>
#include <spdlog/fmt/fmt.h>
#include <sys/stat.h>

#include <cstring>

#include "support/files.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace gemmlab {
namespace {

// The file is really opened, since access() does not see the limits of a job or a container.
std::string why_closed(const fs::path& file) {
  if (FileDescriptor(open(file.c_str(), O_RDWR | O_CLOEXEC)).get() >= 0) return {};
  const int error = errno;
  struct stat status{};
  const group* owners =
      error == EACCES && stat(file.c_str(), &status) == 0 ? getgrgid(status.st_gid) : nullptr;
  const std::string remedy =
      owners != nullptr
          ? fmt::format("ask the administrator to add you to its group, {}, and log in again",
                        owners->gr_name)
          : "a Slurm job or a container must be given a GPU, as with --gpus=1";
  return fmt::format("{} cannot be opened ({}); {}", file.string(), std::strerror(error), remedy);
}

// A job may open only its own cards, so one is enough.
std::string why_all_closed(const fs::path& pattern) {
  std::string cause;
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(pattern.parent_path(), missing)) {
    if (!matches_glob(file.filename(), pattern.filename())) continue;
    cause = why_closed(file);
    if (cause.empty()) break;
  }
  return cause;
}

}  // namespace

std::string obstacle_to(const BackendTraits& backend) {
  for (const std::string& files : {backend.driver_file, backend.card_files}) {
    if (std::string cause = why_all_closed(files); !cause.empty()) return cause;
  }
  Strings settings;
  for (const std::string& name : backend.hiding_variables) {
    if (std::getenv(name.c_str()) != nullptr)
      settings.push_back(name + "=" + shown(environment(name.c_str())));
  }
  if (settings.empty()) return {};
  return listed(settings) + " may hide every card; each such list must name one that is there";
}

}  // namespace gemmlab
