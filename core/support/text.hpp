#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace gemmlab {

using Strings = std::vector<std::string>;

std::string trimmed(std::string_view text);
std::string lowercase(std::string_view text);
std::string uppercase(std::string_view text);
Strings split(std::string_view text, char separator);
std::string joined(const Strings& parts, std::string_view separator = ", ");
// "a, b and c"
std::string listed(Strings parts, const std::string& conjunction = "and");
std::string replaced(std::string text, std::string_view from, std::string_view to);
bool contains(std::string_view text, std::string_view part);
bool contains(const Strings& list, std::string_view item);

template <class T>
void add_once(std::vector<T>& list, const std::type_identity_t<T>& item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

bool is_word_character(char letter);
bool is_glob(std::string_view text);
bool matches_glob(const std::string& name, const std::string& pattern);
bool matches_any(const std::string& name, const Strings& patterns);
bool has_match(const std::set<std::string>& names, const Strings& patterns);

// "; did you mean 'x'?" for the nearest candidate, or the list of candidates if none is near.
std::string suggestion(std::string_view typed, const Strings& candidates);
// A user's text for a message: quoted, cut short, and without control characters.
std::string shown(std::string_view text);
// Text that is longer than `longest` is cut, and then ends in "...".
std::string cut_to(const std::string& text, std::size_t longest);
// Control characters become spaces, so that text cannot drive the terminal.
std::string printable(std::string_view text);
// A command line that a POSIX shell splits back into the same words.
std::string shell_line(const Strings& words);
// The words of a command line, with its quotes and backslashes undone. Nothing is expanded.
Strings shell_words(std::string_view line);
std::string html_escaped(std::string text);
// A C++ symbol's name as it is written, without its parameters and its anonymous namespaces.
std::string demangled(const std::string& symbol);

}  // namespace gemmlab
