// The runs of a backend's compiler for one job, in a folder of their own.
#pragma once

#include "compile/job.hpp"
#include "support/installation.hpp"

namespace gemmlab {

struct CompilerOutput {
  bool succeeded = false;
  std::string content;   // the module, or the preprocessed text
  Strings headers = {};  // those that it read, but for the system's
  std::string log = {};
  bool is_sources_fault = false;  // the compiler ended by itself, with an error
};

class Compilation {
 public:
  // The recipe's first line names the toolchain, and the others are the words of its command.
  Compilation(const CompileJob& job, Strings recipe, const BackendTraits& backend,
              const Installation& installation);

  // After a failure, the output still holds the text up to the error.
  CompilerOutput preprocess(const StandIns& stand_ins);
  CompilerOutput compile();

  // Whether the text of this file is the user's: the job's file, its call, or one of its own
  // headers.
  [[nodiscard]] std::function<bool(const std::string&)> is_users(const Strings& headers) const;
  [[nodiscard]] fs::file_time_type started() const { return started_; }

 private:
  std::string safe(const fs::path& path);
  [[nodiscard]] std::string restored(std::string text) const;
  [[nodiscard]] std::string name_in_line_tables() const;
  [[nodiscard]] bool is_own_header(const std::string& path) const;
  [[nodiscard]] Strings headers_in_make_rule() const;
  void write_draft(const std::string& source, const StandIns& stand_ins) const;
  Strings own_flags();
  CompilerOutput run(const Strings& recipe);

  const CompileJob& job_;
  Strings recipe_;
  const BackendTraits& backend_;
  const Installation& installation_;
  ScratchFolder scratch_;
  fs::file_time_type started_ = fs::last_write_time(scratch_.path());
  std::map<std::string, std::string> links_;
};

}  // namespace gemmlab
