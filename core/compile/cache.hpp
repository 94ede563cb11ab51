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

  // The content of each file that one of the #include lines could find today, in those folders,
  // beside a header, or through CPATH and its kin. So it changes if a new file shadows an old one.
  // `texts` are the contents of the headers.
  [[nodiscard]] Strings rivals_of(const Strings& headers, Strings texts) const;
  // The content of those that the compiler takes for the system's, and so does not list.
  [[nodiscard]] Strings unlisted_among(const Strings& headers) const;
};

// The compiler runs in a folder of its own, so the folders in those variables must be absolute.
void make_search_variables_absolute();

// An entry holds while the headers that it was made from keep their content, and gain no rival.
class Cache {
 public:
  struct Entry {
    fs::path file;
    Strings headers;
    std::string content;
  };

  explicit Cache(fs::path folder) : folder_(std::move(folder)) {}

  // Nothing for an entry that is damaged, so that it is made again.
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

// A file that is gone has a content of its own.
Strings contents_of(const Strings& headers);

}  // namespace gemmlab
