#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace gemmlab {

namespace fs = std::filesystem;

// These throw InputError, with the path and the system's reason.
std::string read_file(const fs::path& path, std::size_t most_bytes = SIZE_MAX);
// UTF-8 with LF line ends, whatever byte-order mark and line ends the file has.
std::string read_text_file(const fs::path& path, std::size_t most_bytes = SIZE_MAX,
                           bool may_be_torn = false);
// Readers see the old file or the new one, never a part.
void replace_file(const fs::path& path, std::string_view content);

class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int number) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  [[nodiscard]] int get() const { return number_; }
  // False, with errno set, if not all of it could be written.
  [[nodiscard]] bool write_all(std::string_view bytes) const;

 private:
  int number_ = -1;
};

// A new folder that is removed, with its content, at the end of the scope.
class ScratchFolder {
 public:
  explicit ScratchFolder(const fs::path& parent = fs::temp_directory_path());
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace gemmlab
