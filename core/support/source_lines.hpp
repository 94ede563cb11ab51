// The text of source lines, for showing beside machine code and profiles.
#pragma once

#include <compare>
#include <map>

#include "support/files.hpp"
#include "support/text.hpp"

namespace gemmlab {

struct SourcePlace {
  std::string file;
  int line = 0;

  auto operator<=>(const SourcePlace&) const = default;
  // "kernel.hip:12"
  [[nodiscard]] std::string brief() const;
};

class SourceLines {
 public:
  // Empty when the file is not on this machine.
  const Strings& of(const std::string& file);
  std::string at(const SourcePlace& place);
  // Takes the file's text from elsewhere, such as a profiler's copy.
  void set(const std::string& file, Strings lines) { files_[file] = std::move(lines); }

 private:
  std::map<std::string, Strings> files_;
};

}  // namespace gemmlab
