#include "results/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "support/errors.hpp"

namespace gemmlab {

void require_writable(const fs::path& path, bool overwrite) {
  std::error_code unreadable;
  const fs::file_status found = fs::status(path, unreadable);
  if (fs::is_directory(found)) throw InputError("cannot write {}: it is a folder", path.string());
  if (fs::is_regular_file(found) && fs::file_size(path) > 0 && !overwrite) {
    throw InputError("{} already holds results; add --overwrite to replace them", path.string());
  }
  // A trial file, since access() cannot see a full quota or a name that is too long.
  const std::string trial =
      fs::exists(found) ? path.string() : fmt::format("{}.{}.part", path.string(), getpid());
  const FileDescriptor file(open(trial.c_str(), O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0600));
  if (file.get() < 0) throw InputError("cannot write {}: {}", path.string(), std::strerror(errno));
  if (!fs::exists(found)) unlink(trial.c_str());
}

void print_results(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError("cannot write to standard output: {}", std::strerror(errno));
  }
}

Output::Output(OutputRequest request)
    : request_(std::move(request)),
      format_(format_named(request_.format)),
      file_format_(request_.file.empty() ? format_ : format_of_file(request_.file)) {
  if (!request_.file.empty()) require_writable(request_.file, request_.overwrite);
}

void Output::append_to_file(const std::string& lines) {
  // Opened late, so that a run which fails to start leaves the old results alone.
  if (journal_.get() < 0)
    journal_ = FileDescriptor(
        open(request_.file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666));
  if (journal_.get() < 0 || !journal_.write_all(lines) ||
      (fdatasync(journal_.get()) != 0 && errno != EINVAL)) {
    throw InputError("cannot write {}: {}", request_.file, std::strerror(errno));
  }
}

void Output::add(const std::vector<Record>& records) {
  records_.insert(records_.end(), records.begin(), records.end());
  if (format_ == Format::kJsonl) print_results(render(format_, records));
  if (!request_.file.empty() && file_format_ == Format::kJsonl)
    append_to_file(render(file_format_, records));
}

void Output::finish(const std::function<std::string()>& table) {
  // If one of the two fails, the other still has the results.
  std::exception_ptr failure;
  try {
    if (!request_.file.empty() && file_format_ != Format::kJsonl && !records_.empty()) {
      replace_file(fs::weakly_canonical(request_.file), render(file_format_, records_));
    }
  } catch (const InputError&) {
    failure = std::current_exception();
  }
  if (format_ != Format::kJsonl)
    print_results(format_ == Format::kTable && table ? table() : render(format_, records_));
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gemmlab
