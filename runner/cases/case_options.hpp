// The options that say which cases to run, shared by every command that runs any.
#pragma once

#include <map>

#include "cases/job.hpp"
#include "command.hpp"

namespace runner {

class CaseOptions {
 public:
  void declare(std::vector<Option>& options);
  [[nodiscard]] JobRequest request() const;

 private:
  std::string config_file_, keys_of_call_;
  std::map<std::string, gemmlab::Strings> keys_, kernel_keys_;
  gemmlab::Strings assignments_, kernel_files_, plugins_;
  JobRequest request_;
};

// The flags that make another runner do exactly this case.
gemmlab::Strings case_flags(const gemmlab::Task& task, const gemmlab::Setup& setup, const Job& job);

}  // namespace runner
