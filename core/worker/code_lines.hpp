// From places in a module's code to the lines of its source, by addr2line.
#pragma once

#include <map>

#include "model/accesses.hpp"
#include "support/installation.hpp"

namespace gemmlab {

class CodeLines {
 public:
  explicit CodeLines(const Installation& installation) : headers_(installation.headers()) {}

  // Gives each site its lines, without those in gemmlab's headers and the system's. It gets none if
  // the module has no line tables, or if addr2line is not installed.
  void fill_in(const std::string& module, const std::vector<CodeSite*>& sites);
  void fill_in(const std::string& module, AccessReport& report);
  void forget() { of_modules_.clear(); }

 private:
  struct Frame {
    CodeSite::Line line;
    bool is_lambda;
  };
  // The frames at each offset, starting with the innermost inlined function.
  using Frames = std::map<std::uint64_t, std::vector<Frame>>;

  void look_up(const std::string& module, const std::vector<CodeSite*>& sites, Frames& known) const;
  [[nodiscard]] bool is_own(const CodeSite::Line& line) const;

  std::string headers_;
  std::map<std::string, Frames> of_modules_;
};

}  // namespace gemmlab
