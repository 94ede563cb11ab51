// For each key, the cache holds KEY.headers, which lists the headers that the source included last
// time. A result is named by a hash of the key, of those headers, and of the files that could
// shadow them, so a hit needs no compiler. A result ends with its own fingerprint, which exposes
// damage. Files appear by rename, which is atomic on shared file systems too, so nothing is locked.
#include "compile/cache.hpp"

#include "compile/tokens.hpp"
#include "support/errors.hpp"
#include "support/fingerprint.hpp"
#include "support/machine.hpp"

namespace gemmlab {

namespace {

// The compiler treats headers found through CPATH as the user's, and those found through the other
// two variables as system headers, which it does not list.
constexpr std::array kSearchVariables{"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"};

std::vector<fs::path> folders_in(std::span<const char* const> variables) {
  std::vector<fs::path> folders;
  for (const char* variable : variables) {
    if (environment(variable).empty()) continue;
    for (const std::string& folder : split(environment(variable), ':'))
      folders.push_back(fs::absolute(folder.empty() ? "." : folder));
  }
  return folders;
}

bool is_file(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable);
}

// The files in `folders` that the texts include, and those that these include in turn.
Strings included_from(Strings texts, const std::vector<fs::path>& folders,
                      const Strings& further_names) {
  const std::size_t given = texts.size();
  Words seen;
  const auto look_for = [&](const std::string& name) {
    if (!seen.insert(name).second) return;
    for (const fs::path& folder : folders) {
      if (is_file(folder / name)) texts.push_back(read_file(folder / name));
    }
  };
  std::ranges::for_each(further_names, look_for);
  for (std::size_t next = 0; next != texts.size();)
    std::ranges::for_each(includes_in(texts[next++]), look_for);
  return {texts.begin() + static_cast<std::ptrdiff_t>(given), texts.end()};
}

std::string name_of_result(const std::string& key, const Strings& headers,
                           const HeaderSearch& search) {
  const Strings contents = contents_of(headers);
  return content_hash(key + content_hash("", search.rivals_of(headers, contents)), contents);
}

}  // namespace

Strings HeaderSearch::included() const { return included_from({source}, folders, {}); }

Strings HeaderSearch::rivals_of(const Strings& headers, Strings texts) const {
  std::vector<fs::path> all = folders;
  std::ranges::copy(folders_in(kSearchVariables), std::back_inserter(all));
  // An #include may name its header through a macro, so each header's file name is looked up too.
  Strings names;
  for (const fs::path header : headers) {
    add_once(all, header.parent_path());
    names.push_back(header.filename());
  }
  texts.push_back(source);
  return included_from(std::move(texts), all, names);
}

Strings HeaderSearch::unlisted_among(const Strings& headers) const {
  Strings texts = contents_of(headers);
  texts.push_back(source);
  return included_from(std::move(texts), folders_in(std::span(kSearchVariables).subspan(1)), {});
}

void make_search_variables_absolute() {
  for (const char* variable : kSearchVariables) {
    const std::vector<fs::path> folders = folders_in({&variable, 1});
    if (!folders.empty())
      setenv(variable, joined({folders.begin(), folders.end()}, ":").c_str(), 1);
  }
}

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
    contents.push_back(is_file(header) ? read_file(header) : "missing");
  return contents;
}

std::optional<Cache::Entry> Cache::find(const std::string& key, const std::string& extension,
                                        const HeaderSearch& search) const {
  const fs::path list = folder_ / (key + ".headers");
  if (!is_file(list)) return {};
  Strings headers = split(read_file(list), '\n');
  std::erase(headers, "");  // a plain C file may include none
  const fs::path file = folder_ / (name_of_result(key, headers, search) + extension);
  if (!is_file(file)) return {};
  const std::string stored = read_file(file);
  const std::string content =
      stored.substr(0, stored.size() - std::min(stored.size(), fingerprint("").size()));
  if (stored != content + fingerprint(content)) return {};
  return Entry{file, headers, content};
}

Cache::Entry Cache::store(const std::string& key, const std::string& extension,
                          const Strings& headers, const HeaderSearch& search,
                          const std::string& content, fs::file_time_type started) const {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error)
    throw InputError("cannot use {} as the kernel cache: {}; choose another with --cache-dir",
                     folder_.string(), error.message());
  const fs::path file = folder_ / (name_of_result(key, headers, search) + extension);
  for (const std::string& header : headers) {
    const fs::file_time_type changed = fs::last_write_time(header, error);
    if (changed > started && changed <= fs::file_time_type::clock::now())
      throw InputError("{} changed while it was being compiled; run again", header);
  }
  replace_file(file, content + fingerprint(content));
  replace_file(folder_ / (key + ".headers"), joined(headers, "\n"));
  return {file, headers, content};
}

}  // namespace gemmlab
