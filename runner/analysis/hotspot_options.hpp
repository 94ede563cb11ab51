// How `hotspots` and `profile` show traces.
#pragma once

#include "command.hpp"
#include "profile/trace.hpp"
#include "results/result_file.hpp"

namespace runner {

class HotspotOptions {
 public:
  void declare(std::vector<Option>& options);
  // Refuses bad values now, before any work is done.
  void validate();
  void show(const std::vector<gemmlab::Trace>& traces) const;

 private:
  std::string format_ = "table", frames_ = "inner", top_ = "8", output_;
  bool overwrite_ = false;
  std::shared_ptr<gemmlab::ResultFile> file_;
};

}  // namespace runner
