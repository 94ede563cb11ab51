// Where records go: standard output, and perhaps a file.
#pragma once

#include <unordered_map>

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
  std::string first_skip;  // its reason

  void count(Status status, const std::string& reason) {
    if (status == Status::kSkipped && skipped == 0) first_skip = reason;
    ++(status == Status::kPass ? passed : is_failure(status) ? failed : skipped);
  }
};

class Output {
 public:
  // Refuses a bad path now, before any work is done.
  explicit Output(OutputRequest request);

  // What the file held, when resuming.
  [[nodiscard]] const std::vector<StoredRecord>& earlier() const { return earlier_; }
  // Starts the file. `kept` are the earlier records that belong to this run.
  void begin(const std::vector<const StoredRecord*>& kept);
  // JSON lines go out at once, and reach the disk before this returns.
  void add(const std::vector<Result>& results);
  // Writes the other formats. `table` stands in for the usual one on standard output.
  void finish(const std::function<std::string()>& table = {});

  [[nodiscard]] const Totals& totals() const { return totals_; }

 private:
  // A journal is a .jsonl file, to which each record is added as soon as it is made.
  [[nodiscard]] bool has_journal() const { return file_ && file_format_ == Format::kJsonl; }
  void start_journal();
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
