#include "results/output.hpp"

#include <csignal>
#include <cstring>

#include "support/errors.hpp"
#include "support/process.hpp"

namespace gemmlab {

void print_results(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
    return;
  if (errno == EPIPE) throw Interrupted{SIGPIPE};
  throw InputError("cannot write to standard output: {}", std::strerror(errno));
}

Output::Output(OutputRequest request)
    : request_(std::move(request)),
      format_(format_named(request_.format)),
      file_format_(request_.file.empty() ? format_ : format_of_file(request_.file)) {
  if (request_.resume &&
      (request_.file.empty() || file_format_ != Format::kJsonl || request_.overwrite))
    throw InputError("--resume needs --output FILE.jsonl, and no --overwrite");
  if (!request_.file.empty())
    file_ = std::make_unique<ResultFile>(request_.file, request_.overwrite || request_.resume);
  if (request_.resume && fs::is_regular_file(request_.file))
    earlier_ = records_in(JsonFile(request_.file));
  for (const StoredRecord& record : earlier_) latest_[record.case_name()] = &record;
}

// This is not done in the constructor, so that a run which fails to start leaves the old results
// alone. Lines can be added only to whole lines of plain UTF-8, so any other file is first written
// anew.
void Output::start_journal() {
  if (std::exchange(has_started_, true) || !fs::is_regular_file(request_.file)) return;
  std::string lines;
  for (const StoredRecord& record : earlier_) lines.append(record.text).append("\n");
  if (fs::file_size(request_.file) != lines.size() || read_file(request_.file) != lines)
    file_->replace(lines);
}

// The reader of a pipe may stop early, as `head` does. The file is still wanted then.
void Output::print(const std::string& text) {
  try {
    print_results(text);
  } catch (const Interrupted&) {
    if (!file_) throw;
  }
}

void Output::begin(const std::vector<const StoredRecord*>& kept) {
  if (has_journal()) start_journal();
  for (const StoredRecord* record : kept) {
    records_.push_back(Json::parse(record->text));
    totals_.count(record->variant, record->status, record->reason);
    // If a kernel was edited and the edit undone, the kept record is not its case's last. It is
    // written again, because readers take the last record for that of the present code.
    if (latest_.at(record->case_name())->code_hash != record->code_hash)
      file_->append(record->text + "\n");
  }
  if (format_ == Format::kJsonl) print(render(format_, records_));
}

// The file is whole after each step, so a run that is killed leaves what it has finished.
void Output::extend_other_file(std::span<const Record> records) {
  const std::string text = render(file_format_, records);
  if (!std::exchange(has_started_, true)) return file_->replace(text);
  if (file_format_ == Format::kJson) return file_->append("," + text.substr(1), "\n]\n");
  file_->append(file_format_ == Format::kCsv ? text.substr(render_csv({}).size()) : "\n" + text);
}

void Output::add(const std::vector<Result>& results) {
  for (const Result& result : results)
    totals_.count(result.variant, result.outcome.status, result.outcome.reason);
  const std::vector<Record> records = to_records(results);
  records_.insert(records_.end(), records.begin(), records.end());
  if (has_journal()) {
    start_journal();
    // A case that is skipped again is in the file already.
    std::vector<Record> news = records;
    std::erase_if(news, [&](const Record& record) {
      if (earlier_.empty()) return false;
      const StoredRecord now = unpack(record);
      const auto before = latest_.find(now.case_name());
      return now.status == Status::kSkipped && before != latest_.end() &&
             before->second->status == now.status && before->second->identity == now.identity;
    });
    file_->append(render(file_format_, news));
  } else if (file_ && file_->is_regular() && !records.empty()) {
    extend_other_file(records);
  }
  if (format_ == Format::kJsonl) print(render(format_, records));
}

void Output::finish(const std::function<std::string()>& table) {
  // If one of the two fails, the other still has the results.
  std::exception_ptr failure;
  try {
    // A table's columns can be lined up only now.
    if (file_ && !has_journal() && !records_.empty() &&
        (file_format_ == Format::kTable || !file_->is_regular()))
      file_->replace(render(file_format_, records_));
  } catch (const InputError&) {
    failure = std::current_exception();
  }
  if (format_ != Format::kJsonl)
    print(format_ == Format::kTable && table ? table() : render(format_, records_));
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gemmlab
