#include "compile/tokens.hpp"

#include <spdlog/fmt/fmt.h>

#include <cctype>
#include <charconv>

namespace gemmlab {
namespace {

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }
bool is_space(char letter) { return std::isspace(static_cast<unsigned char>(letter)) != 0; }

std::size_t past(std::string_view text, std::string_view wanted, std::size_t from) {
  const std::size_t found = text.find(wanted, from);
  return found == std::string_view::npos ? text.size() : found + wanted.size();
}

std::size_t end_of_line(std::string_view text, std::size_t at) {
  while ((at = text.find('\n', at + 1)) != std::string_view::npos && text[at - 1] == '\\') {
  }
  return std::min(at, text.size());
}

std::size_t end_of_literal(std::string_view text, std::size_t open) {
  std::size_t prefix = open;
  while (prefix > 0 && is_word_character(text[prefix - 1])) --prefix;
  if (text[open] == '"' &&
      contains(Strings{"R", "LR", "uR", "UR", "u8R"}, text.substr(prefix, open - prefix))) {
    const std::size_t content = past(text, "(", open);
    return past(text, fmt::format("){}\"", text.substr(open + 1, content - open - 2)), content);
  }
  std::size_t at = open + 1;
  while (at < text.size() && text[at] != text[open] && text[at] != '\n')
    at += text[at] == '\\' ? 2 : 1;
  return std::min(at < text.size() && text[at] == '\n' ? at : at + 1, text.size());
}

// The token, comment or space that starts at `at`.
std::string_view piece_at(std::string_view text, std::size_t at) {
  const std::string_view rest = text.substr(at);
  if (rest.starts_with("//")) return text.substr(at, end_of_line(text, at) - at);
  if (rest.starts_with("/*")) return text.substr(at, past(text, "*/", at + 2) - at);
  if (rest[0] == '"' || rest[0] == '\'') return text.substr(at, end_of_literal(text, at) - at);
  if (rest.starts_with("::") || rest.starts_with("->") || rest.starts_with("\\\n"))
    return rest.substr(0, 2);
  std::size_t size = 0;
  while (size < rest.size() &&
         (is_word_character(rest[size]) || (is_digit(rest[0]) && rest[size] == '\'')))
    ++size;
  return rest.substr(0, std::max<std::size_t>(size, 1));
}

bool is_gap(std::string_view piece) {
  return is_space(piece[0]) || piece[0] == '\\' || piece.starts_with("//") ||
         piece.starts_with("/*");
}

// The whole directive, including comments in it, which may span lines.
std::string_view directive_at(std::string_view text, std::size_t start) {
  std::size_t at = start;
  while (at < text.size() && text[at] != '\n') at += piece_at(text, at).size();
  return text.substr(start, at - start);
}

// How deep the text after `directive` is in an `#if 0`, whose braces need not balance.
int dead_depth_after(std::string_view directive, int depth) {
  const std::string line = replaced(trimmed(directive), " ", "");
  if (depth == 0) return line == "#if0" || line.starts_with("#if0/") ? 1 : 0;
  if (line.starts_with("#if")) return depth + 1;
  return line.starts_with("#endif") || (depth == 1 && line.starts_with("#el")) ? depth - 1 : depth;
}

}  // namespace

bool Token::is_word() const { return is_word_character(text[0]) && !is_digit(text[0]); }

std::string string_literal(const std::string& text) {
  return "\"" + replaced(replaced(replaced(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n") + "\"";
}

std::optional<LineMarker> LineMarker::in(std::string_view line) {
  const std::size_t open = line.find('"');
  if (!line.starts_with("# ") || open == std::string_view::npos || !is_digit(line[2])) return {};
  LineMarker marker;
  std::from_chars(&line[2], &line[open], marker.line);
  std::size_t at = open + 1;
  for (; at + 1 < line.size() && line[at] != '"'; ++at) {
    int byte = static_cast<unsigned char>(line[at]);
    if (line[at] == '\\' && is_digit(line[at + 1]) && at + 4 < line.size()) {
      std::from_chars(&line[at + 1], &line[at + 4], byte, 8);
      at += 3;
    } else if (line[at] == '\\') {
      byte = static_cast<unsigned char>(line[++at] == 'n' ? '\n' : line[at]);
    }
    marker.file += static_cast<char>(byte);
  }
  marker.flags = line.substr(std::min(at + 1, line.size()));
  return marker;
}

std::string LineMarker::text() const {
  return fmt::format("# {} {}{}", line, string_literal(file), flags);
}

TokenList::TokenList(std::string_view text, const std::string& file,
                     const std::function<bool(const std::string&)>& wanted)
    : text_(text) {
  Token place{{}, *files_.insert(file).first, 1};
  int dead_depth = 0;
  bool starts_line = true;
  for (std::size_t at = 0; at < text.size();) {
    const bool is_directive = starts_line && text[at] == '#';
    const std::string_view piece = is_directive ? directive_at(text, at) : piece_at(text, at);
    at += piece.size();
    starts_line = piece == "\n" || (starts_line && is_gap(piece));
    if (const std::optional<LineMarker> marker = LineMarker::in(piece)) {
      place = {{}, *files_.insert(marker->file).first, marker->line - 1};
      if (wanted && !wanted(marker->file)) at = std::min(text.find("\n# ", at), text.size());
    } else if (is_directive) {
      dead_depth = dead_depth_after(piece, dead_depth);
    } else if (!is_gap(piece) && dead_depth == 0) {
      tokens_.push_back({piece, place.file, place.line});
    }
    place.line += static_cast<int>(std::ranges::count(piece, '\n'));
  }
}

Words words_in(std::string_view text) {
  Words words;
  for (std::size_t at = 0; at < text.size();) {
    const Token token{piece_at(text, at), {}};
    if (token.is_word()) words.emplace(token.text);
    at += token.text.size();
  }
  return words;
}

Strings includes_in(std::string_view text) {
  Strings names;
  for (const std::string& raw : split(text, '\n')) {
    const std::string line = trimmed(raw);
    const std::size_t open = line.find_first_of("<\"");
    if (open != std::string::npos && replaced(line.substr(0, open), " ", "") == "#include")
      names.push_back(line.substr(open + 1, line.find_first_of(">\"", open + 1) - open - 1));
  }
  return names;
}

std::size_t closing(Tokens tokens, std::size_t open) {
  const bool is_angle = tokens[open] == "<";
  int depth = 0;
  for (std::size_t at = open; at < tokens.size(); ++at) {
    const std::string_view text = tokens[at].text;
    if (is_angle && contains("([{", text)) at = closing(tokens, at);
    if (is_angle && text == ";") return open;  // it was a comparison
    if (is_angle ? text == "<" : contains("([{", text)) ++depth;
    if ((is_angle ? text == ">" : contains(")]}", text)) && --depth == 0) return at;
  }
  return is_angle ? open : tokens.size() - 1;
}

std::vector<Tokens> split_at_commas(Tokens tokens) {
  std::vector<Tokens> parts;
  std::size_t start = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (contains("([{<", tokens[at].text)) at = closing(tokens, at);
    if (tokens[at] != ",") continue;
    parts.push_back(tokens.subspan(start, at - start));
    start = at + 1;
  }
  if (start < tokens.size()) parts.push_back(tokens.subspan(start));
  return parts;
}

std::string spelling(Tokens tokens) {
  std::string text;
  const char* last_end = nullptr;
  for (const Token& token : tokens) {
    if (last_end != nullptr && last_end != token.text.data()) text += ' ';
    text += token.text;
    last_end = token.text.data() + token.text.size();
  }
  return text;
}

}  // namespace gemmlab
