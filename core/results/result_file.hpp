// The file that `--output` names. It is locked, so that only one run at a time writes it.
#pragma once

#include "support/files.hpp"

namespace gemmlab {

// All of its functions throw InputError.
class ResultFile {
 public:
  // It makes the file if there is none, and leaves what it holds alone.
  ResultFile(fs::path path, bool may_hold_results);
  ResultFile(const ResultFile&) = delete;
  ResultFile& operator=(const ResultFile&) = delete;
  // Removes the file if it made it, and nothing was written.
  ~ResultFile();

  // A failure leaves the old content.
  void replace(const std::string& content);
  // The lines are on the disk when this returns. They take the place of `ending`, with which the
  // file must end.
  void append(const std::string& lines, const std::string& ending = "");
  // False for a pipe or a device.
  [[nodiscard]] bool is_regular() const { return fs::is_regular_file(path_); }

 private:
  void lock();

  fs::path path_;
  bool is_new_ = false;
  FileDescriptor descriptor_;
};

}  // namespace gemmlab
