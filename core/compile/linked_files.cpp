#include "compile/linked_files.hpp"

#include <spdlog/fmt/fmt.h>

#include "support/files.hpp"
#include "support/fingerprint.hpp"
#include "support/machine.hpp"
#include "support/process.hpp"

namespace gemmlab {
namespace {

// With the words of -Wl lists and of response files in their places.
Strings single_words(const Strings& flags, int depth = 0) {
  constexpr int kDeepest = 8;
  Strings words;
  for (const std::string& flag : flags) {
    for (const std::string& word : flag.starts_with("-Wl,") ? split(flag, ',') : Strings{flag}) {
      std::error_code unreadable;
      const bool is_list = word.starts_with('@') && fs::is_regular_file(word.substr(1), unreadable);
      words.push_back(is_list ? word.substr(1) : word);
      if (is_list && depth < kDeepest)
        std::ranges::copy(single_words(shell_words(read_file(word.substr(1))), depth + 1),
                          std::back_inserter(words));
    }
  }
  return words;
}

// The values of an option such as -L, whether they are joined to it or follow it.
Strings values_of(const std::string& option, const Strings& words) {
  Strings values;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] == option && at + 1 < words.size()) values.push_back(words[at + 1]);
    if (words[at] != option && words[at].starts_with(option))
      values.push_back(words[at].substr(option.size()));
  }
  return values;
}

void add_state(Strings& states, const fs::path& file) {
  // A vendor's library would take seconds to read.
  constexpr std::uintmax_t kMostBytesRead = 32 << 20;
  std::error_code unreadable;
  if (!fs::is_regular_file(file, unreadable)) return;
  if (const std::uintmax_t bytes = fs::file_size(file); bytes > kMostBytesRead)
    return states.push_back(
        fmt::format("{} {}", bytes, fs::last_write_time(file).time_since_epoch().count()));
  const std::string content = read_file(file);
  states.push_back(fingerprint(content));
  // A thin archive holds only the paths of its objects.
  if (!content.starts_with("!<thin>")) return;
  for (const std::string& member : split(output_of({"ar", "t", file}), '\n'))
    add_state(states, member);
}

}  // namespace

Strings states_of_linked_files(const Strings& cflags) {
  const Strings words = single_words(cflags);
  Strings folders = values_of("-L", words);
  // The system's own folders are left out, so that results match between machines.
  for (const std::string& folder :
       split(environment("LIBRARY_PATH") + ":/usr/local/lib:/usr/local/lib64", ':'))
    folders.push_back(folder);
  Strings states;
  for (const std::string& word : words) {
    if (word.starts_with('/')) add_state(states, word);
  }
  for (const std::string& name : values_of("-l", words)) {
    for (const fs::path folder : folders) {
      for (const std::string& file : name.starts_with(':')
                                         ? Strings{name.substr(1)}
                                         : Strings{"lib" + name + ".so", "lib" + name + ".a"})
        add_state(states, folder / file);
    }
  }
  return states;
}

}  // namespace gemmlab
