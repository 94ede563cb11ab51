// C++ text as tokens, whether or not it has been through the preprocessor.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>

#include "support/text.hpp"

namespace gemmlab {

using Words = std::set<std::string>;

struct Token {
  std::string_view text;  // a word, a literal, `::`, `->`, or one other character
  std::string_view file;
  int line = 0;

  [[nodiscard]] bool is_word() const;
  bool operator==(std::string_view other) const { return text == other; }
};

using Tokens = std::span<const Token>;

// A line of the preprocessor's output that says where the next one came from: # 12 "file" 1 3
struct LineMarker {
  int line = 0;
  std::string file, flags;

  static std::optional<LineMarker> in(std::string_view line);
  [[nodiscard]] bool enters_own_header() const { return flags == " 1"; }
  [[nodiscard]] std::string text() const;
};

// The tokens of `text`, which must outlive it. Comments, directives and the branches of `#if 0` are
// left out, and so are the parts that line markers give to files which are not `wanted`.
class TokenList {
 public:
  TokenList(std::string_view text, const std::string& file,
            const std::function<bool(const std::string&)>& wanted = {});
  TokenList(const TokenList&) = delete;
  TokenList& operator=(const TokenList&) = delete;

  [[nodiscard]] Tokens all() const { return tokens_; }
  [[nodiscard]] std::size_t offset_of(const Token& token) const {
    return token.text.data() - text_.data();
  }

 private:
  std::string_view text_;
  std::set<std::string> files_;
  std::vector<Token> tokens_;
};

// The words outside comments and literals, including those in directives.
Words words_in(std::string_view text);
// What the #include lines name.
Strings includes_in(std::string_view text);

// The place of the bracket that closes the (, [, { or < at `open`, or the last place.
std::size_t closing(Tokens tokens, std::size_t open);
// Commas inside brackets do not split.
std::vector<Tokens> split_at_commas(Tokens tokens);
// The tokens on one line, with a space wherever the source has a gap.
std::string spelling(Tokens tokens);

// A C++ string literal with this text.
std::string string_literal(const std::string& text);

}  // namespace gemmlab
