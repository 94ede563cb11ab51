#include "results/output.hpp"

#include <fcntl.h>
#include <sys/file.h>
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
  if (request_.resume &&
      (request_.file.empty() || file_format_ != Format::kJsonl || request_.overwrite)) {
    throw InputError("--resume needs --output FILE.jsonl, and no --overwrite");
  }
  if (!request_.file.empty())
    require_writable(request_.file, request_.overwrite || request_.resume);
  if (request_.resume && fs::is_regular_file(request_.file))
    earlier_ = read_records(fs::path(request_.file));
}

// Opened late, so that a run which fails to start leaves the old results alone.
void Output::open_journal() {
  journal_ =
      FileDescriptor(open(request_.file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (journal_.get() >= 0 && flock(journal_.get(), LOCK_EX | LOCK_NB) != 0 &&
      errno == EWOULDBLOCK) {
    throw InputError("another run is writing {}", request_.file);
  }
  const std::string old =
      request_.resume && fs::is_regular_file(request_.file) ? read_file(request_.file) : "";
  const std::size_t last_line = old.rfind('\n') + 1;
  // A last line that lacks only its line end is a whole record.
  const bool is_whole = Json::accept(std::string_view(old).substr(last_line));
  if (old.starts_with('['))
    throw InputError("{} is a JSON array, and cannot be resumed", request_.file);
  if (journal_.get() < 0 ||
      (ftruncate(journal_.get(), static_cast<off_t>(is_whole ? old.size() : last_line)) != 0 &&
       errno != EINVAL) ||
      !journal_.write_all(is_whole ? "\n" : "")) {
    throw InputError("cannot write {}: {}", request_.file, std::strerror(errno));
  }
}

void Output::append_to_file(const std::string& lines) {
  if (journal_.get() < 0) open_journal();
  if (!journal_.write_all(lines) || (fdatasync(journal_.get()) != 0 && errno != EINVAL)) {
    throw InputError(
        "cannot write {}: {}. What was finished is kept, and --resume goes on from there",
        request_.file, std::strerror(errno));
  }
}

void Output::begin(const std::vector<const StoredRecord*>& kept) {
  if (!request_.file.empty() && file_format_ == Format::kJsonl) open_journal();
  for (const StoredRecord* record : kept) {
    records_.push_back(Json::parse(record->text));
    totals_.count(record->status, record->reason);
  }
  if (format_ == Format::kJsonl) print_results(render(format_, records_));
}

void Output::add(const std::vector<Result>& results) {
  for (const Result& result : results) totals_.count(result.outcome.status, result.outcome.reason);
  const std::vector<Record> records = to_records(results);
  records_.insert(records_.end(), records.begin(), records.end());
  if (!request_.file.empty() && file_format_ == Format::kJsonl)
    append_to_file(render(file_format_, records));
  if (format_ == Format::kJsonl) print_results(render(format_, records));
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
