#include "model/kernel_spec.hpp"

namespace gemmlab {

BuildFlags BuildFlags::within(const std::filesystem::path& folder) const {
  BuildFlags moved = *this;
  for (std::string& path : moved.includes) path = folder / path;
  for (std::string& path : moved.sources) path = folder / path;
  for (std::string& word : moved.cflags) {
    std::error_code unreadable;
    if (word.starts_with("-L") && word.size() > 2) {
      word = "-L" + (folder / word.substr(2)).string();
    } else if (word.starts_with('@')) {
      word = "@" + (folder / word.substr(1)).string();
    } else if (!word.starts_with('-') && exists(folder / word, unreadable)) {
      word = folder / word;
    }
  }
  return moved;
}

std::vector<std::string> BuildFlags::cflags_and_sources() const {
  std::vector<std::string> words = cflags;
  words.insert(words.end(), sources.begin(), sources.end());
  return words;
}

std::string Multiples::text() const {
  using std::to_string;
  if (pitch == 1) return to_string(m) + "x" + to_string(n) + "x" + to_string(k);
  return "m=" + to_string(m) + ",n=" + to_string(n) + ",k=" + to_string(k) +
         ",pitch=" + to_string(pitch);
}

}  // namespace gemmlab
