#include "results/result_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>

#include "support/errors.hpp"

namespace gemmlab {

namespace {

// Throws InputError unless `path` can be written without losing what is there.
void require_writable(const fs::path& path, bool overwrite) {
  std::error_code unreadable;
  const fs::file_status found = fs::status(path, unreadable);
  if (fs::is_directory(found)) throw InputError("cannot write {}: it is a folder", path.string());
  if (fs::is_regular_file(found) && fs::file_size(path) > 0 && !overwrite) {
    throw InputError("{} already holds results; add --overwrite to replace them", path.string());
  }
  // A file is really opened, since access() cannot see a full quota or a name that is too long.
  const std::string trial =
      fs::exists(found) ? path.string() : fmt::format("{}.{}.part", path.string(), getpid());
  const FileDescriptor file(open(trial.c_str(), O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0600));
  if (file.get() < 0) throw InputError("cannot write {}: {}", path.string(), std::strerror(errno));
  if (!fs::exists(found)) unlink(trial.c_str());
}

}  // namespace

ResultFile::ResultFile(fs::path path, bool may_hold_results) : path_(std::move(path)) {
  require_writable(path_, true);
  is_new_ = !fs::exists(path_);
  lock();
  require_writable(path_, may_hold_results);
}

ResultFile::~ResultFile() {
  std::error_code ignored;
  if (is_new_ && fs::is_regular_file(path_, ignored) && fs::is_empty(path_, ignored))
    fs::remove(path_, ignored);
}

// Some cluster file systems have no locks, and there the run goes on without one.
void ResultFile::lock() {
  FileDescriptor file(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (file.get() < 0) throw InputError("cannot write {}: {}", path_.string(), std::strerror(errno));
  if (fs::is_regular_file(path_) && flock(file.get(), LOCK_EX | LOCK_NB) != 0 &&
      errno == EWOULDBLOCK)
    throw InputError("another run is writing {}", path_.string());
  descriptor_ = std::move(file);
}

void ResultFile::replace(const std::string& content) {
  if (!fs::is_regular_file(path_) && fs::exists(path_))
    return append(content);  // a pipe or a device
  replace_file(fs::weakly_canonical(path_), content);
  lock();
}

void ResultFile::append(const std::string& lines, const std::string& ending) {
  const int file = descriptor_.get();
  const off_t start = lseek(file, -static_cast<off_t>(ending.size()), SEEK_END);
  if (descriptor_.write_all(lines) && (fdatasync(file) == 0 || errno == EINVAL)) return;
  const std::string cause = std::strerror(errno);
  const bool is_whole = ftruncate(file, start) == 0 && lseek(file, start, SEEK_SET) == start &&
                        descriptor_.write_all(ending);
  throw InputError(
      "cannot write {}: {}{}{}", path_.string(), cause,
      is_whole ? ". What was finished is kept" : "",
      is_whole && path_.extension() == ".jsonl" ? ", and --resume goes on from there" : "");
}

}  // namespace gemmlab
