// The one reader of the comments in which a source file gives gemmlab `name=value` pairs. It needs
// only the standard library, since the build's own tool uses it too.
#pragma once

#include <algorithm>
#include <sstream>
#include <string>
#include <vector>

namespace gemmlab {

// A word that is not a pair is all `name`, and has no `value`.
struct Tag {
  std::string name, value;
};

// The words of one such line. Spaces may stand around an equals sign and after a comma.
inline std::vector<std::string> tag_words(const std::string& line) {
  std::vector<std::string> words;
  std::istringstream stream(line.substr(0, line.find("*/")));
  for (std::string word; stream >> word;) {
    const bool goes_on =
        !words.empty() && (word.starts_with('=') || words.back().ends_with('=') ||
                           (words.back().ends_with(',') && word.find('=') == std::string::npos &&
                            (stream >> std::ws).peek() != '='));
    goes_on ? words.back() += word : words.emplace_back(word);
  }
  return words;
}

inline std::vector<Tag> read_tags(const std::string& text) {
  const std::string mark = "gemmlab:";
  std::vector<Tag> tags;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t at = line.find(mark);
    // Two colons make it the namespace.
    if (at == std::string::npos || line[at + mark.size()] == ':') continue;
    for (std::string word : tag_words(line.substr(at + mark.size()))) {
      if (word.ends_with(',')) word.pop_back();
      const std::size_t equals = word.find('=');
      const bool is_pair = std::ranges::count(word, '=') == 1 && equals + 1 < word.size();
      tags.push_back(is_pair ? Tag{word.substr(0, equals), word.substr(equals + 1)}
                             : Tag{word, ""});
    }
  }
  return tags;
}

// Empty if there is none of that name.
inline std::string tag_value(const std::vector<Tag>& tags, const std::string& name) {
  const auto found = std::ranges::find_if(
      tags, [&](const Tag& tag) { return tag.name == name && !tag.value.empty(); });
  return found == tags.end() ? "" : found->value;
}

}  // namespace gemmlab
