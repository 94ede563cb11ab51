#include "support/files.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "support/errors.hpp"
#include "support/machine.hpp"

namespace gemmlab {
namespace {

// What Windows editors and spreadsheets call "Unicode text".
std::string from_utf16(std::string bytes, const fs::path& path) {
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
  }
  if (in_left != 0)
    throw InputError("{}: it starts as UTF-16 but cannot be read as that; save it as UTF-8",
                     path.string());
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t most_bytes) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string content;
  std::array<char, 1 << 16> chunk{};
  while (true) {
    const ssize_t count = file.get() < 0 ? -1 : read(file.get(), chunk.data(), chunk.size());
    if (count < 0) throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
    if (count == 0) return content;
    content.append(chunk.data(), count);
    if (content.size() > most_bytes)
      throw InputError("{}: the file is over the limit of {} bytes", path.string(), most_bytes);
  }
}

std::string read_text_file(const fs::path& path, std::size_t most_bytes, bool may_be_torn) {
  std::string text = read_file(path, most_bytes);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    text = from_utf16(std::move(text), path);
  // A file that was being written when the power failed may end in NUL bytes.
  if (const std::size_t last = text.find_last_not_of('\0'); may_be_torn && last + 1 < text.size())
    text.resize(last + 1);
  if (text.find('\0') != std::string::npos)
    throw InputError("{}: it holds NUL bytes, so it is not a text file", path.string());
  std::size_t kept = 0;
  for (std::size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

void replace_file(const fs::path& path, std::string_view content) {
  // Named for host and thread, as jobs on several nodes may share the folder.
  const std::string draft = fmt::format("{}.{}-{}.part", path.string(), host_name(), gettid());
  const FileDescriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file.get() >= 0 && file.write_all(content) && fdatasync(file.get()) == 0 &&
      ::rename(draft.c_str(), path.c_str()) == 0)
    return;
  const std::string cause = std::strerror(errno);
  unlink(draft.c_str());
  throw InputError("cannot write {}: {}", path.string(), cause);
}

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

bool FileDescriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::string pattern = (parent / "gemmlab-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr)
    throw InputError("cannot make a folder in {}: {}", parent.string(), std::strerror(errno));
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace gemmlab
