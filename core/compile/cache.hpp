// The compiler's results, in a folder that concurrent jobs can share.
#pragma once

#include <optional>

#include "support/files.hpp"
#include "support/text.hpp"

namespace gemmlab {

// `--cache-dir`, else GEMMLAB_CACHE_DIR, else gemmlab/ in the user's cache folder.
fs::path cache_folder(const std::string& from_flag);

// An entry holds while the headers that it was made from keep their content.
class Cache {
 public:
  struct Entry {
    fs::path file;
    Strings headers;
  };

  explicit Cache(fs::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] std::optional<Entry> find(const std::string& key,
                                          const std::string& extension) const;
  // Throws InputError if the folder cannot be written, or if a header has changed since `started`.
  Entry store(const std::string& key, const std::string& extension,
              const Strings& headers,  // NOLINT(*-nodiscard)
              const std::string& content, fs::file_time_type started) const;

 private:
  fs::path folder_;
};

// A file that is gone has a content of its own.
Strings contents_of(const Strings& headers);

}  // namespace gemmlab
