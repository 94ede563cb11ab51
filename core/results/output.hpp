// Where records go: standard output, and perhaps a file.
#pragma once

#include <unordered_map>

#include <set>

#include "results/formats.hpp"
#include "results/result_file.hpp"
#include "results/stored.hpp"

namespace gemmlab {

struct OutputRequest {
  std::string format = "table";
  std::string file;
  bool overwrite = false;
  bool resume = false;
};

// Throws InputError when standard output does not take it, or Interrupted if its reader has gone.
void print_results(std::string_view text);

// Counts the cases so far, both those kept from an earlier run and the new ones.
struct Totals {
  std::size_t passed = 0, failed = 0, skipped = 0;
  // The run is about these kernels, and the others only stand beside them. Empty means all.
  std::set<std::string> subjects;
  bool has_subject_run = false;
  std::string first_skip;  // the reason for which a subject was first skipped

  void count(const std::string& variant, Status status, const std::string& reason) {
    ++(status == Status::kPass ? passed : is_failure(status) ? failed : skipped);
    if (!subjects.empty() && !subjects.contains(variant)) return;
    has_subject_run = has_subject_run || status != Status::kSkipped;
    if (status == Status::kSkipped && first_skip.empty()) first_skip = reason;
  }
};

class Output {
 public:
  // Refuses a bad path now, before any work is done.
  explicit Output(OutputRequest request);

  // What the file held, when resuming.
  [[nodiscard]] const std::vector<StoredRecord>& earlier() const { return earlier_; }
  void set_subjects(std::set<std::string> variants) { totals_.subjects = std::move(variants); }
  // Starts the file. `kept` are the earlier records that belong to this run.
  void begin(const std::vector<const StoredRecord*>& kept);
  // They reach the disk before this returns, and JSON lines are printed at once.
  void add(const std::vector<Result>& results);
  // Prints the other formats. `table` stands in for the usual one on standard output.
  void finish(const std::function<std::string()>& table = {});

  [[nodiscard]] const Totals& totals() const { return totals_; }

 private:
  // A journal is a .jsonl file, to which each record is added as soon as it is made.
  [[nodiscard]] bool has_journal() const { return file_ && file_format_ == Format::kJsonl; }
  void start_journal();
  void extend_other_file(std::span<const Record> records);
  void print(const std::string& text);

  OutputRequest request_;
  Format format_, file_format_;
  std::unique_ptr<ResultFile> file_;
  bool has_started_ = false;
  // The last record of each case in the file, by the case's name.
  std::unordered_map<std::string, const StoredRecord*> latest_;
  std::vector<StoredRecord> earlier_;
  std::vector<Record> records_;
  Totals totals_;
};

}  // namespace gemmlab
