#include "compile/source_scan.hpp"

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace gemmlab {
namespace {

std::size_t past(const std::string& text, const std::string& wanted, std::size_t from) {
  const std::size_t found = text.find(wanted, from);
  return found == kNone ? text.size() : found + wanted.size();
}

std::size_t end_of_line(const std::string& text, std::size_t at) {
  while ((at = text.find('\n', at + 1)) != kNone && text[at - 1] == '\\') {
  }
  return std::min(at, text.size());
}

std::size_t end_of_literal(const std::string& text, std::size_t open) {
  if (text[open] == '"' && open > 0 && text[open - 1] == 'R') {
    const std::size_t content = past(text, "(", open);
    return past(text, ")" + text.substr(open + 1, content - open - 2) + "\"", content);
  }
  std::size_t at = open + 1;
  while (at < text.size() && text[at] != text[open] && text[at] != '\n')
    at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

std::string word_before(const std::string& code, std::size_t at) {
  while (at > 0 && std::isspace(static_cast<unsigned char>(code[at - 1])) != 0) --at;
  std::size_t first = at;
  while (first > 0 && is_word_character(code[first - 1])) --first;
  return code.substr(first, at - first);
}

// Blanks the preprocessor's lines, and the branches of `#if 0`, whose braces need not balance.
void blank_directives(std::string& code) {
  int dead_depth = 0;
  for (std::size_t at = 0; at < code.size();) {
    const std::size_t end = code[at] == '\n' ? at : end_of_line(code, at);
    const std::string line =
        replaced(trimmed(std::string_view(code).substr(at, end - at)), " ", "");
    if (line.starts_with('#') || dead_depth > 0) blank_out(code, at, end);
    if (line == "#if0" || (dead_depth > 0 && line.starts_with("#if"))) ++dead_depth;
    if ((dead_depth > 0 && line.starts_with("#endif")) ||
        (dead_depth == 1 && line.starts_with("#el")))
      --dead_depth;
    at = end + 1;
  }
}

std::string flat_parameters(const std::string& list) {
  Strings parameters = split(printable(list), ',');
  for (std::string& parameter : parameters) parameter = parameter.substr(0, parameter.find('='));
  return joined(parameters, ",");
}

// Reads the declaration code[begin, body). It leaves the name empty if that is not a function's.
void read_heading(const std::string& code, Function& function) {
  const std::set<std::string> words =
      identifiers_in(std::string_view(code).substr(function.begin, function.body - function.begin));
  function.is_kernel = words.contains("__global__");
  function.is_template = words.contains("template");
  const Strings decorations{"__launch_bounds__", "__attribute__",    "__align__",   "alignas",
                            "noexcept",          "__cluster_dims__", "__maxnreg__", "requires"};
  for (std::size_t open = code.find('(', function.begin); open < function.body;
       open = code.find('(', open + 1)) {
    const std::size_t close = matching_bracket(code, open);
    const std::string word = word_before(code, open);
    if (close >= function.body) return;
    if (!word.empty() && !contains(decorations, word)) {
      function.name = word;
      function.parameters = flat_parameters(code.substr(open + 1, close - open - 1));
    }
    open = close;
  }
  if (!function.is_template && code.find('=', function.begin) < code.find('(', function.begin))
    function.name.clear();
}

}  // namespace

bool is_word_character(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

void blank_out(std::string& text, std::size_t begin, std::size_t end) {
  for (std::size_t at = begin; at < end; ++at) {
    if (text[at] != '\n') text[at] = ' ';
  }
}

std::size_t matching_bracket(const std::string& code, std::size_t open) {
  const char closer = code[open] == '(' ? ')' : '}';
  int depth = 0;
  for (std::size_t at = open; at < code.size(); ++at) {
    if (code[at] == code[open]) ++depth;
    if (code[at] == closer && --depth == 0) return at;
  }
  return kNone;
}

std::string code_only(const std::string& source) {
  std::string code = source;
  for (std::size_t at = 0; at < source.size();) {
    std::size_t end = at + 1;
    const bool digit_separator = source[at] == '\'' && at > 0 &&
                                 std::isxdigit(static_cast<unsigned char>(source[at - 1])) != 0;
    if (source.compare(at, 2, "//") == 0) {
      end = end_of_line(source, at);
      blank_out(code, at, end);
    } else if (source.compare(at, 2, "/*") == 0) {
      end = past(source, "*/", at + 2);
      blank_out(code, at, end);
    } else if (source[at] == '"' || (source[at] == '\'' && !digit_separator)) {
      end = end_of_literal(source, at);
      blank_out(code, at + 1, end - 1);
    }
    at = end;
  }
  return code;
}

std::set<std::string> identifiers_in(std::string_view code) {
  std::set<std::string> words;
  for (const auto* at = code.begin();
       (at = std::find_if(at, code.end(), is_word_character)) != code.end();) {
    const auto* end = std::find_if_not(at, code.end(), is_word_character);
    words.emplace(at, end);
    at = end;
  }
  return words;
}

std::vector<Function> scan_functions(const std::string& source) {
  std::string code = code_only(source);
  blank_directives(code);
  std::vector<Function> functions;
  std::size_t start = 0;  // past the end of the last declaration
  for (std::size_t at = 0; (at = code.find_first_of("{};", at)) != kNone; start = ++at) {
    if (code[at] != '{') continue;
    Function function;
    function.begin = code.find_first_not_of(" \t\n", start);
    function.body = at;
    const std::string heading = trimmed(std::string_view(code).substr(start, at - start));
    if (identifiers_in(heading).contains("namespace") || heading.ends_with('"'))
      continue;  // extern "C" {
    at = std::min(matching_bracket(code, at), code.size() - 1);
    function.end = at + 1;
    read_heading(code, function);
    if (function.name.empty()) continue;
    function.comment = source.substr(start, function.body - start);
    function.line =
        1 + static_cast<int>(std::count(
                code.begin(), code.begin() + static_cast<std::ptrdiff_t>(function.begin), '\n'));
    functions.push_back(std::move(function));
  }
  return functions;
}

}  // namespace gemmlab
