// The cache holds KEY.headers, which lists the headers that a source included last time, and a
// result named by the key and those headers' content. So a hit needs no compiler. Files appear
// by rename, which is atomic on shared file systems too, and so nothing is ever locked.
#include "compile/cache.hpp"

#include "support/errors.hpp"
#include "support/fingerprint.hpp"
#include "support/machine.hpp"

namespace gemmlab {

fs::path cache_folder(const std::string& from_flag) {
  for (const std::string& chosen : {from_flag, environment("GEMMLAB_CACHE_DIR")}) {
    if (!chosen.empty()) return fs::absolute(chosen);
  }
  if (!environment("XDG_CACHE_HOME").empty())
    return fs::absolute(environment("XDG_CACHE_HOME")) / "gemmlab";
  if (!environment("HOME").empty()) return fs::absolute(environment("HOME")) / ".cache" / "gemmlab";
  return fs::absolute(".gemmlab-cache");
}

Strings contents_of(const Strings& headers) {
  Strings contents;
  for (const std::string& header : headers)
    contents.push_back(fs::exists(header) ? read_file(header) : "missing");
  return contents;
}

std::optional<Cache::Entry> Cache::find(const std::string& key,
                                        const std::string& extension) const {
  std::error_code unreadable;
  const fs::path list = folder_ / (key + ".headers");
  if (!fs::exists(list, unreadable)) return {};
  Strings headers = split(read_file(list), '\n');
  std::erase(headers, "");  // a plain C file may include none
  const fs::path file = folder_ / (content_hash(key, contents_of(headers)) + extension);
  if (!fs::exists(file, unreadable)) return {};
  return Entry{file, headers};
}

Cache::Entry Cache::store(const std::string& key, const std::string& extension,
                          const Strings& headers, const std::string& content,
                          fs::file_time_type started) const {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error)
    throw InputError("cannot use {} as the kernel cache: {}; choose another with --cache-dir",
                     folder_.string(), error.message());
  const fs::path file = folder_ / (content_hash(key, contents_of(headers)) + extension);
  for (const std::string& header : headers) {
    const fs::file_time_type changed = fs::last_write_time(header, error);
    if (changed > started && changed <= fs::file_time_type::clock::now())
      throw InputError("{} changed while it was being compiled; run again", header);
  }
  replace_file(file, content);
  replace_file(folder_ / (key + ".headers"), joined(headers, "\n"));
  return {file, headers};
}

}  // namespace gemmlab
