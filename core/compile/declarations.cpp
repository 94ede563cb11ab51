#include "compile/declarations.hpp"

#include <spdlog/fmt/fmt.h>

namespace gemmlab {
namespace {

using Kind = Declaration::Kind;

bool is_among(const Token& token, std::initializer_list<std::string_view> texts) {
  return std::ranges::find(texts, token.text) != texts.end();
}

// These are followed by brackets that hold no parameters.
bool is_decoration(const Token& token) {
  return is_among(token, {"__launch_bounds__", "__attribute__", "__align__", "alignas", "decltype",
                          "__declspec", "noexcept", "throw", "requires", "__cluster_dims__",
                          "__maxnreg__", "_Pragma"});
}
bool is_qualifier(const Token& token) {
  return is_among(token, {"const", "volatile", "__restrict__", "__restrict", "restrict", "struct"});
}
bool is_name(const Token& token) {
  return token.is_word() && !is_qualifier(token) && !is_decoration(token) &&
         !is_among(token,
                   {"void", "bool", "char", "short", "int", "long", "unsigned", "signed", "float",
                    "double", "auto", "typename", "class", "static_assert", "final"});
}

std::size_t place_of(Tokens tokens, std::string_view text) {
  return std::ranges::find(tokens, text, &Token::text) - tokens.begin();
}

std::vector<Parameter> parameters_in(Tokens list) {
  std::vector<Parameter> parameters;
  for (const Tokens whole : split_at_commas(list)) {
    const std::size_t equals = place_of(whole, "=");
    std::vector<Token> kept;
    for (std::size_t at = 0; at < equals; ++at) {
      const bool is_attribute = whole[at] == "[" && at + 1 < equals && whole[at + 1] == "[";
      if (is_attribute || (whole[at] == "__attribute__" && at + 1 < equals)) {
        at = closing(whole, is_attribute ? at : at + 1);
      } else {
        kept.push_back(whole[at]);
      }
    }
    Parameter parameter{"", spelling(kept),
                        spelling(whole.subspan(std::min(equals + 1, whole.size())))};
    const std::size_t end = place_of(kept, "[");
    if (end >= 2 && is_name(kept[end - 1]) && kept[end - 2] != "::" &&
        !std::ranges::all_of(Tokens(kept).first(end - 1), is_qualifier))
      parameter.name = kept[end - 1].text;
    if (parameter.declaration != "void") parameters.push_back(std::move(parameter));
  }
  return parameters;
}

// Reads one declaration, a token at a time, and steps over all that is in brackets.
class DeclarationReader {
 public:
  DeclarationReader(Tokens tokens, const Words& namespaces, Declaration& read)
      : tokens_(tokens), namespaces_(namespaces), read_(read), at_(read.first_token) {}

  // Returns the place after it.
  std::size_t read_to_end() {
    for (; at_ < tokens_.size() && here() != ";"; ++at_) {
      if (here() == "}") return at_;
      if (here() == "{" && has_parameters_ && !is_assigned_) return read_body();
      step();
    }
    return std::min(at_ + 1, tokens_.size());
  }

 private:
  [[nodiscard]] const Token& here() const { return tokens_[at_]; }
  [[nodiscard]] const Token& ahead(std::size_t steps = 1) const {
    return tokens_[std::min(at_ + steps, tokens_.size() - 1)];
  }
  // Returns the tokens inside the brackets that open here, and moves to the closing bracket.
  Tokens enclosed() {
    const std::size_t open = std::exchange(at_, closing(tokens_, at_));
    return tokens_.subspan(open + 1, at_ > open ? at_ - open - 1 : 0);
  }

  void step() {
    if (here() == "template" && ahead() == "<") {
      ++at_;
      read_.template_parameters = parameters_in(enclosed());
    } else if (here() == "template") {
      read_.kind = Kind::kInstantiation;
    } else if (is_decoration(here()) && ahead() == "(") {
      const bool is_bounds = here() == "__launch_bounds__";
      ++at_;
      if (const auto parts = split_at_commas(enclosed()); is_bounds && !parts.empty())
        read_.launch_bounds = spelling(parts.front());
    } else if (here() == "operator") {
      read_name("");
      for (++at_; at_ + 2 < tokens_.size() && ahead() != "(";) ++at_;
      has_parameters_ = is_named_ = true;
    } else if (is_among(here(), {"(", "[", "{"})) {
      for (const Token& token : enclosed()) {
        if (is_enumeration_ && token.is_word()) read_.names.emplace_back(token.text);
      }
    } else if (here() == "=" || here() == ":" || here() == "->") {
      is_assigned_ = is_assigned_ || here() == "=";
      is_named_ = true;
    } else if (here() == "," && !has_parameters_) {
      is_named_ = false;
    } else if (here().is_word()) {
      read_word();
    }
  }

  void read_word() {
    if (is_among(here(), {"struct", "class", "union", "enum", "typedef", "using"}) &&
        !has_parameters_)
      read_.kind = Kind::kType;
    is_enumeration_ = is_enumeration_ || here() == "enum";
    is_named_ = is_named_ || (here() == "using" && ahead() == "namespace");
    read_.is_kernel = read_.is_kernel || here() == "__global__";
    read_.is_static = read_.is_static || here() == "static";
    is_host_too_ = is_host_too_ || here() == "__host__";
    if (here() == "__global__" || here() == "__device__" || is_host_too_)
      read_.runs_on_host = is_host_too_;
    if (!is_name(here()) || is_named_) return;

    const std::size_t word = at_;
    std::string instance;
    if (ahead() == "<") {
      ++at_;
      instance = "<" + spelling(enclosed()) + ">";
    }
    if (ahead() == "(" && ahead(2) != "*" && !is_assigned_) {
      // The last name before a bracket is the function's, because an unexpanded macro call may come
      // first.
      const std::size_t open = at_ + 1;
      at_ = word;
      read_name(std::string(here().text));
      at_ = open;
      read_.instance = instance;
      read_.has_return_type = word > read_.first_token;
      read_.parameters = parameters_in(enclosed());
      if (read_.kind != Kind::kInstantiation) read_.kind = Kind::kPrototype;
      has_parameters_ = true;
    } else if (!has_parameters_ && is_among(ahead(), {"=", ";", ",", "[", "{", ":", "final"})) {
      read_.names.emplace_back(tokens_[word].text);
    }
  }

  // A member that is defined outside its class is needed whenever the class is.
  void read_name(const std::string& name) {
    read_.names = name.empty() ? Strings{} : Strings{name};
    std::size_t first = at_ > 0 && tokens_[at_ - 1] == "~" ? at_ - 1 : at_;
    if (first < read_.first_token + 2 || tokens_[first - 1] != "::") return;
    first -= 2;
    if (tokens_[first] == ">") {
      while (first > read_.first_token && tokens_[first--] != "<") {
      }
    }
    const std::string owner(tokens_[first].text);
    if (!namespaces_.contains(owner)) read_.owner = owner;
    (read_.owner.empty() ? read_.namespaces : read_.names).push_back(owner);
  }

  std::size_t read_body() {
    read_.kind = Kind::kFunction;
    read_.body_line = here().line;
    read_.body = spelling(enclosed());
    // If more follows, the braces were a constructor's initialiser or a try block.
    while (at_ + 1 < tokens_.size() && is_among(ahead(), {",", "{", "catch"})) {
      for (++at_; at_ + 1 < tokens_.size() && here() != "{";) ++at_;
      enclosed();
    }
    return at_ + 1;
  }

  Tokens tokens_;
  const Words& namespaces_;
  Declaration& read_;
  std::size_t at_;
  bool has_parameters_ = false, is_assigned_ = false, is_named_ = false;
  bool is_enumeration_ = false, is_host_too_ = false;
};

// The place of the brace, if a namespace or an `extern "C"` block opens at `at`.
std::optional<std::size_t> scope_opening(Tokens tokens, std::size_t at) {
  if (tokens[at] == "inline") ++at;
  if (at + 2 >= tokens.size()) return {};
  if (tokens[at] == "extern" && tokens[at + 1].text.starts_with('"') && tokens[at + 2] == "{")
    return at + 2;
  if (tokens[at] != "namespace") return {};
  while (at + 1 < tokens.size() && !is_among(tokens[at], {"{", "=", ";"})) ++at;
  return tokens[at] == "{" ? std::optional(at) : std::nullopt;
}

Strings namespaces_opened_by(Tokens heading) {
  if (heading.front() == "extern") return {};
  Strings names;
  for (const Token& token : heading) {
    if (token.is_word() && token != "namespace" && token != "inline")
      names.emplace_back(token.text);
  }
  return names.empty() ? Strings{""} : names;
}

bool is_access_label(Tokens tokens, std::size_t at) {
  return is_among(tokens[at], {"public", "protected", "private"}) && at + 1 < tokens.size() &&
         tokens[at + 1] == ":";
}

std::vector<Declaration> members_of(const Declaration& type, Tokens tokens) {
  const std::size_t open = place_of(tokens, "{");
  if (open == tokens.size() || type.names.empty() || !is_among(tokens.front(), {"struct", "class"}))
    return {};
  const Tokens body =
      tokens.subspan(open + 1, std::max(closing(tokens, open), open + 1) - open - 1);
  std::vector<Declaration> members = declarations_in(body);
  bool is_public = tokens.front() == "struct";
  std::size_t at = 0;
  for (Declaration& member : members) {
    for (; at < member.first_token; ++at) {
      if (is_access_label(body, at)) is_public = body[at] == "public";
    }
    at = member.end_token;
    member.is_public = is_public;
    member.owner = type.name();
    member.namespaces = type.namespaces;
  }
  return members;
}

}  // namespace

std::string listed_declarations(const std::vector<Parameter>& parameters, bool with_defaults) {
  Strings list;
  for (const Parameter& parameter : parameters)
    list.push_back(parameter.declaration + (with_defaults && !parameter.default_value.empty()
                                                ? " = " + parameter.default_value
                                                : ""));
  return joined(list);
}

std::string Declaration::qualified_name() const {
  std::string text;
  for (const std::string& outer : namespaces) text += outer.empty() ? "" : outer + "::";
  return text + (owner.empty() ? "" : owner + "::") + name();
}

std::string Declaration::id() const { return fmt::format("{}:{}:{}", file, last_line, name()); }

std::string Declaration::heading() const {
  return fmt::format("{}({})", name(), listed_declarations(parameters, false));
}

std::vector<Declaration> declarations_in(Tokens tokens) {
  std::vector<Declaration> found;
  std::vector<Strings> open_scopes;
  Words namespaces;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (const std::optional<std::size_t> brace = scope_opening(tokens, at)) {
      const Strings& names =
          open_scopes.emplace_back(namespaces_opened_by(tokens.subspan(at, *brace - at)));
      namespaces.insert(names.begin(), names.end());
      at = *brace;
    } else if (tokens[at] == "}") {
      if (!open_scopes.empty()) open_scopes.pop_back();
    } else if (is_access_label(tokens, at)) {
      ++at;
    } else if (tokens[at] != ";") {
      Declaration& read = found.emplace_back();
      for (const Strings& names : open_scopes)
        std::ranges::copy(names, std::back_inserter(read.namespaces));
      read.first_token = at;
      read.end_token = DeclarationReader(tokens, namespaces, read).read_to_end();
      read.line = tokens[at].line;
      if (read.kind == Kind::kType)
        read.members = members_of(read, tokens.subspan(at, read.end_token - at));
      for (; at < read.end_token; ++at) {
        if (!tokens[at].is_word()) continue;
        const bool is_qualified = at > 1 && tokens[at - 1] == "::";
        read.qualifiers[*read.words.emplace(tokens[at].text).first].emplace(
            is_qualified ? tokens[at - 2].text : "");
      }
      for (const Parameter& parameter : read.parameters) read.words.erase(parameter.name);
      read.file = tokens[--at].file;
      read.last_line = tokens[at].line;
    }
  }
  return found;
}

}  // namespace gemmlab
