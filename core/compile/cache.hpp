// The compiler's results, in a folder that concurrent jobs can share.
#pragma once

#include <optional>

#include "support/files.hpp"
#include "support/text.hpp"

namespace gemmlab {

// `--cache-dir`, else GEMMLAB_CACHE_DIR, else gemmlab/ in the user's cache folder.
fs::path cache_folder(const std::string& from_flag);

// What decides which file an #include finds, beside the headers that were found last time.
struct HeaderSearch {
  std::string source;
  std::vector<fs::path> folders;  // the source's own, and those from -I

  // The content of each file in `folders` that the source includes, directly or through others.
  [[nodiscard]] Strings included() const;
  // The content of each file that an #include could now find in `folders`, beside a header, or
  // through CPATH, CPLUS_INCLUDE_PATH and C_INCLUDE_PATH. It changes when a new file shadows an old
  // one. `texts` are the contents of the headers.
  [[nodiscard]] Strings rivals_of(const Strings& headers, Strings texts) const;
  // The content of the headers from CPLUS_INCLUDE_PATH and C_INCLUDE_PATH, which the compiler does
  // not list.
  [[nodiscard]] Strings unlisted_among(const Strings& headers) const;
};

// The compiler runs in a scratch folder, so the folders in those three variables must be absolute.
void make_search_variables_absolute();

// An entry is valid while its headers keep their content and no new file shadows one of them.
class Cache {
 public:
  struct Entry {
    fs::path file;
    Strings headers;
    std::string content;
  };

  explicit Cache(fs::path folder) : folder_(std::move(folder)) {}

  // Returns nothing for a damaged entry, so that it is made again.
  [[nodiscard]] std::optional<Entry> find(const std::string& key, const std::string& extension,
                                          const HeaderSearch& search) const;
  // Throws InputError if the folder cannot be written, or if a header has changed since `started`.
  Entry store(const std::string& key, const std::string& extension,
              const Strings& headers,  // NOLINT(*-nodiscard)
              const HeaderSearch& search, const std::string& content,
              fs::file_time_type started) const;

 private:
  fs::path folder_;
};

// A missing file gives a placeholder text, so that deleting a header changes the hash.
Strings contents_of(const Strings& headers);

}  // namespace gemmlab
