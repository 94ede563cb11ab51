#include "support/text.hpp"

#include <cxxabi.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <memory>
#include <numeric>

#include "support/errors.hpp"

namespace gemmlab {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t changed = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({changed, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

template <class Change>
std::string mapped(std::string_view text, Change change) {
  std::string result(text);
  for (char& letter : result)
    letter = static_cast<char>(change(static_cast<unsigned char>(letter)));
  return result;
}

}  // namespace

std::string trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1));
}

std::string lowercase(std::string_view text) {
  return mapped(text, [](int letter) { return std::tolower(letter); });
}
std::string uppercase(std::string_view text) {
  return mapped(text, [](int letter) { return std::toupper(letter); });
}
std::string printable(std::string_view text) {
  return mapped(text, [](int letter) { return std::iscntrl(letter) != 0 ? ' ' : letter; });
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;
       text.remove_prefix(end + 1)) {
    parts.emplace_back(text.substr(0, end));
  }
  parts.emplace_back(text);
  return parts;
}

std::string joined(const Strings& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts)
    text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

std::string listed(Strings parts, const std::string& conjunction) {
  if (parts.size() < 2) return joined(parts);
  const std::string last = parts.back();
  parts.pop_back();
  return joined(parts) + " " + conjunction + " " + last;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
bool contains(const Strings& list, std::string_view item) {
  return std::ranges::find(list, item) != list.end();
}

bool is_word_character(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool is_glob(std::string_view text) { return text.find_first_of("*?[") != std::string_view::npos; }

bool matches_glob(const std::string& name, const std::string& pattern) {
  return name == pattern || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool matches_any(const std::string& name, const Strings& patterns) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& one) { return matches_glob(name, one); });
}

bool has_match(const std::set<std::string>& names, const Strings& patterns) {
  return std::ranges::any_of(names,
                             [&](const std::string& one) { return matches_any(one, patterns); });
}

std::string suggestion(std::string_view typed, const Strings& candidates) {
  if (candidates.empty()) return {};
  const std::string wanted = lowercase(typed.substr(0, 64));
  const auto distance = [&](const std::string& name) {
    const bool is_part = wanted.size() >= 3 && contains(lowercase(name), wanted);
    return std::min<std::size_t>(edit_distance(wanted, lowercase(name)), is_part ? 2 : SIZE_MAX);
  };
  const std::string& nearest = *std::ranges::min_element(candidates, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(1, std::min(wanted.size(), nearest.size()) / 2)) {
    return "; did you mean '" + nearest + "'?";
  }
  return "; the choices are " + joined(candidates);
}

std::string shown(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  return "'" + printable(text.substr(0, kLongest)) + (text.size() > kLongest ? "...'" : "'");
}

std::string shell_line(const Strings& words) {
  Strings safe;
  for (const std::string& word : words) {
    const bool plain = !word.empty() && std::ranges::all_of(word, [](unsigned char letter) {
      return std::isalnum(letter) != 0 ||
             std::string_view("_-+=:,./@%").find(static_cast<char>(letter)) !=
                 std::string_view::npos;
    });
    safe.push_back(plain ? word : "'" + replaced(word, "'", R"('\'')") + "'");
  }
  return joined(safe, " ");
}

Strings shell_words(std::string_view line) {
  Strings words;
  bool in_word = false;
  char quote = '\0';
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (quote == '\0' && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (letter == '\\' && quote != '\'' && at + 1 < line.size()) {
      words.back() += line[++at];
    } else if (quote == '\0' && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else if (letter == quote) {
      quote = '\0';
    } else {
      words.back() += letter;
    }
  }
  if (quote != '\0') throw InputError("{} has a quote that is never closed", shown(line));
  return words;
}

std::string html_escaped(std::string text) {
  // XML has no way to write these characters.
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' ' && byte != '\n' && byte != '\t'; }, ' ');
  text = replaced(replaced(std::move(text), "\uFFFE", " "), "\uFFFF", " ");
  for (const auto& [letter, entity] :
       {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}}) {
    text = replaced(std::move(text), letter, entity);
  }
  return text;
}

std::string cut_to(const std::string& text, std::size_t longest) {
  if (text.size() <= longest) return text;
  std::size_t kept = longest - 3;
  while (kept > 0 && (text[kept] & 0xC0) == 0x80) --kept;  // not within a character of UTF-8
  return text.substr(0, kept) + "...";
}

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      std::free);
  std::string name = plain ? plain.get() : symbol;
  for (const char* noise : {"(anonymous namespace)::", "<unnamed>::", "(int)"})
    name = replaced(std::move(name), noise, "");
  name = replaced(replaced(std::move(name), "(bool)1", "true"), "(bool)0", "false");
  if (name.starts_with("void ")) name.erase(0, 5);
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    depth += name[at] == '<' ? 1 : name[at] == '>' ? -1 : 0;
    if (name[at] == '(' && depth == 0) name.resize(at);
  }
  return name;
}

}  // namespace gemmlab
