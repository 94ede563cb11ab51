#include "compile/rewrite.hpp"

#include <spdlog/fmt/fmt.h>

#include "compile/declarations.hpp"

namespace gemmlab {
namespace {

// Whether `sign` comes three times, as in <<<. Some formatters put spaces between the three.
bool are_three(Tokens tokens, std::size_t at, std::string_view sign) {
  return at + 2 < tokens.size() && tokens[at] == sign && tokens[at + 1] == sign &&
         tokens[at + 2] == sign;
}

// The place of the bracket that the one at `close` closes.
std::size_t opening(Tokens tokens, std::size_t close) {
  const bool is_angle = tokens[close] == ">";
  int depth = 0;
  for (std::size_t at = close; at > 0; --at) {
    const std::string_view text = tokens[at].text;
    if (is_angle && contains(")]", text)) at = opening(tokens, at);
    if (is_angle ? text == ">" : contains(")]", text)) ++depth;
    if ((is_angle ? text == "<" : contains("([", text)) && --depth == 0) return at;
  }
  return 0;
}

// Where the expression that names a launch's kernel starts: `a::b<c, d>`, `table[i]` or
// `(pointer)`.
std::size_t start_of_kernel_name(Tokens tokens, std::size_t chevrons) {
  std::size_t at = chevrons - 1;
  while (at > 0) {
    if (tokens[at] == ")") return opening(tokens, at);
    const Token& before = tokens[at - 1];
    if (tokens[at] == ">" || tokens[at] == "]") {
      at = std::max<std::size_t>(opening(tokens, at), 1) - 1;
    } else if (tokens[at].is_word() ? before == "::" || before == "." || before == "->"
                                    : (before.is_word() && before != "else" && before != "return" &&
                                       before != "do") ||
                                          before == ">" || before == "]") {
      --at;
    } else {
      break;
    }
  }
  return at;
}

// Before the preprocessor, calls of macros that need no semicolon look like the start of the next
// declaration. One is taken to stand alone if an empty line or a comment follows it.
std::size_t after_macro_calls(Tokens tokens, const Declaration& declaration) {
  std::size_t start = declaration.first_token;
  for (std::size_t at = start;
       at + 1 < declaration.end_token && tokens[at].is_word() && tokens[at + 1] == "(";) {
    at = closing(tokens, at + 1) + 1;
    if (at < declaration.end_token && tokens[at].is_word() &&
        tokens[at].line > tokens[at - 1].line + 1)
      start = at;
  }
  return start;
}

}  // namespace

void Rewrite::replace(std::size_t first, std::size_t end, std::string text) {
  for (std::size_t at = first; at < end; ++at)
    edited_[at] = std::string(std::ranges::count(tokens_.all()[at].text, '\n'), '\n');
  edited_[first] = std::move(text) + edited_[first].value_or("");
}

void Rewrite::append(std::size_t at, const std::string& text) {
  edited_[at] = edited_[at].value_or(std::string(tokens_.all()[at].text)) + text;
}

void Rewrite::leave_out(const Words& ids) {
  if (ids.empty()) return;
  for (const Declaration& declaration : declarations_in(tokens_.all())) {
    if (ids.contains(declaration.id()))
      replace(after_macro_calls(tokens_.all(), declaration), declaration.end_token, "");
  }
}

void Rewrite::adapt_to_host() {
  const Tokens tokens = tokens_.all();
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (edited_[at]) continue;
    if (at > 0 && are_three(tokens, at, "<") && tokens[at - 1] != "operator") adapt_launch(at);
    if (tokens[at] == "extern") adapt_dynamic_shared(at);
    if (tokens[at] == "thread_local") adapt_alignment(at);
    if (tokens[at] == "ext_vector_type" || tokens[at] == "__ext_vector_type__")
      adapt_vector_type(at);
  }
}

// Writes the same code that GEMMLAB_LAUNCHER_ in gemmlab/compat/cpu/launch.hpp expands to.
void Rewrite::adapt_launch(std::size_t open) {
  const Tokens tokens = tokens_.all();
  std::size_t close = open + 3;
  for (; close + 3 < tokens.size() && !(are_three(tokens, close, ">") && tokens[close + 3] == "(");
       ++close) {
    if (tokens[close] == ";") return;  // the compiler will say what is wrong
    if (contains("([{", tokens[close].text)) close = closing(tokens, close);
  }
  if (close + 3 >= tokens.size()) return;
  const std::size_t name = start_of_kernel_name(tokens, open);
  replace(
      name, open + 3,
      fmt::format(
          "::gemmlab::cpu::launcher([&](auto tag_) -> decltype(::gemmlab::cpu::address_of(tag_, "
          "{0})) "
          "{{ return ::gemmlab::cpu::address_of(tag_, {0}); }}, "
          "[=](const auto&... arguments_) {{ {0}(arguments_...); }}, ::gemmlab::cpu::LaunchConfig(",
          spelling(tokens.subspan(name, open - name))));
  replace(close, close + 3, "))");
}

// The preprocessor has turned __shared__ into thread_local and an attribute.
void Rewrite::adapt_dynamic_shared(std::size_t keyword) {
  const Tokens tokens = tokens_.all();
  const auto is_boundary = [&](std::size_t at) { return contains(";{}", tokens[at].text); };
  std::size_t first = keyword;
  while (first > 0 && !is_boundary(first - 1)) --first;
  std::vector<Token> type;
  std::string_view name;
  std::string attributes;
  bool is_shared = false;
  std::size_t end = first;
  for (; end + 2 < tokens.size() && !is_boundary(end); ++end) {
    if (tokens[end] == "__attribute__" || tokens[end] == "alignas") {
      const std::size_t start = std::exchange(end, closing(tokens, end + 1));
      if (tokens[start] != "alignas")
        attributes += spelling(tokens.subspan(start, end + 1 - start));
    } else if (tokens[end] == "thread_local") {
      is_shared = tokens[end + 1] == "__attribute__";
    } else if (tokens[end + 1] == "[" && tokens[end + 2] == "]") {
      name = tokens[end].text;
    } else if (end != keyword) {
      type.push_back(tokens[end]);
    }
  }
  if (!is_shared || type.size() < (name.empty() ? 2 : 1)) return;
  if (name.empty()) {  // It is one object, and not an array.
    return replace(
        first, end,
        fmt::format("auto& {} = *static_cast<{}*>(::gemmlab::cpu::dynamic_shared_memory())",
                    type.back().text, spelling(Tokens(type).first(type.size() - 1))));
  }
  replace(first, end,
          fmt::format("thread_local {} auto* const {} = "
                      "static_cast<std::decay_t<{}>>(::gemmlab::cpu::dynamic_shared_memory())",
                      attributes, name, spelling(type)));
}

// nvcc takes `__shared__ alignas(128) T x`, where g++ allows only its own form of attribute.
void Rewrite::adapt_alignment(std::size_t keyword) {
  const Tokens tokens = tokens_.all();
  std::size_t at = keyword + 1;
  while (at + 1 < tokens.size() && tokens[at] == "__attribute__") at = closing(tokens, at + 1) + 1;
  if (at + 1 >= tokens.size() || tokens[at] != "alignas" || edited_[at]) return;
  replace(at, at + 1, "__attribute__((aligned");
  append(closing(tokens, at + 1), "))");
}

// In a typedef or a using, the attribute may stand before the type, after it, or after the name.
void Rewrite::adapt_vector_type(std::size_t attribute) {
  const Tokens tokens = tokens_.all();
  std::size_t first = attribute;
  while (first > 0 && !contains(";{}", tokens[first].text) && tokens[first] != "typedef" &&
         tokens[first] != "using")
    --first;
  const bool is_typedef = tokens[first] == "typedef";
  if (!is_typedef && tokens[first] != "using") return;
  std::vector<Token> type;
  std::size_t end = first + (is_typedef ? 1 : 3);
  for (; end + 1 < tokens.size() && tokens[end] != ";"; ++end) {
    if (tokens[end] == "__attribute__") {
      end = closing(tokens, end + 1);
    } else {
      type.push_back(tokens[end]);
    }
  }
  if (type.empty()) return;
  const std::string_view name = is_typedef ? type.back().text : tokens[first + 1].text;
  if (is_typedef) type.pop_back();
  replace(first, end,
          fmt::format(
              "using {} = ::gemmlab::cpu::ExtVector<{}, {}>", name, spelling(type),
              spelling(tokens.subspan(attribute + 1, closing(tokens, attribute + 1) - attribute))));
}

void Rewrite::adapt_gpu_code() {
  const Tokens tokens = tokens_.all();
  for (std::size_t at = 1; at + 2 < tokens.size(); ++at) {
    if (edited_[at]) continue;
    if (tokens[at] == "gemmlab_cluster_dims") call_first(at, "require_cluster");
    const std::optional<AsmStatement> statement = AsmStatement::at(tokens, at);
    if (!statement) continue;
    if (statement->text.starts_with("llvm.amdgcn.raw.")) {
      define_intrinsic(at, *statement);
    } else if (statement->text
                   .empty()) {  // It only guides the compiler, in terms of the GPU's registers.
      replace(at, statement->close + 1, R"(asm volatile("" ::: "memory"))");
    } else if (statement->is_for_gpu()) {
      adapt_assembly(at, *statement);
    }
  }
}

// `: "=f"(x) : "r"(y) : "memory")` becomes `, {asm_output("=f", x), asm_input("r", y), })`.
void Rewrite::adapt_assembly(std::size_t keyword, const AsmStatement& statement) {
  const Tokens tokens = tokens_.all();
  replace(keyword, statement.open, "::gemmlab::cpu::run_assembly");
  append(statement.end_of_text - 1, ", {");
  std::size_t colons = 0, start = statement.end_of_text;
  std::string constraint;
  for (std::size_t at = start; at < statement.close; ++at) {
    if (tokens[at] == ":" || tokens[at] == "::") {
      colons += tokens[at].text.size();
    } else if (tokens[at] == "[") {
      constraint = fmt::format("\"[{}]\"", tokens[at + 1].text);
    } else if (tokens[at].text.starts_with('"')) {
      constraint += tokens[at].text;
    } else if (tokens[at] == "(") {
      replace(start, at,
              fmt::format("::gemmlab::cpu::asm_{}({}, ", colons == 1 ? "output" : "input",
                          std::exchange(constraint, "")));
      at = closing(tokens, at);
      append(at, "), ");
      start = at + 1;
    }
  }
  replace(start, statement.close + 1, "})");
}

// Gives a body to a declaration such as `float load(int4, int, int, int) asm("llvm.amdgcn...")`.
void Rewrite::define_intrinsic(std::size_t keyword, const AsmStatement& label) {
  const Tokens tokens = tokens_.all();
  if (tokens[keyword - 1] != ")") return;
  const std::size_t open = opening(tokens, keyword - 1);
  Strings names;
  for (const Tokens parameter : split_at_commas(tokens.subspan(open + 1, keyword - open - 2))) {
    const Token& last = parameter.back();
    const bool has_name = parameter.size() > 1 && last.is_word() &&
                          parameter.end()[-2] != "const" && parameter.end()[-2] != "::" &&
                          !contains(Strings{"int", "short", "long", "char"}, last.text);
    names.push_back(has_name ? std::string(last.text) : fmt::format("gemmlab_{}", names.size()));
    if (!has_name) append(&last - tokens.data(), " " + names.back());
  }
  const std::string arguments = joined(names, ", ");
  const std::string function =
      label.text.ends_with(".lds")            ? "load_to_lds"
      : contains(label.text, "buffer.store.") ? "store"
      : contains(label.text, "buffer.load.")
          ? fmt::format("load<decltype({}({}))>", tokens[open - 1].text, arguments)
          : "";
  if (!function.empty())
    replace(keyword, label.close + 1,
            fmt::format("{{ return ::gemmlab::cpu::buffer_{}({}); }}", function, arguments));
}

void Rewrite::adapt_to_watching() {
  const Tokens tokens = tokens_.all();
  for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
    if (tokens[at] == "gemmlab_launch_bounds") call_first(at, "watch_launch_bounds");
    if (tokens[at] == "thread_local") add_shared_shapes(at);
  }
}

// Passes an attribute's arguments to a function. The call goes first in the kernel's body, and
// counts as on the line of the attribute.
void Rewrite::call_first(std::size_t marker, const char* function) {
  const Tokens tokens = tokens_.all();
  const std::size_t close = closing(tokens, marker + 2);
  std::size_t body = close;
  for (; body < tokens.size() && !contains(";{", tokens[body].text); ++body) {
    if (tokens[body] == "(") body = closing(tokens, body);
  }
  if (body == tokens.size() || tokens[body] != "{" || edited_[marker]) return;
  const auto line_of = [&](std::size_t at) {
    return LineMarker{tokens[at].line, std::string(tokens[at].file), ""}.text();
  };
  append(body,
         fmt::format("\n{}\n::gemmlab::cpu::{}{};\n{}\n", line_of(marker), function,
                     spelling(tokens.subspan(marker + 2, close - marker - 1)), line_of(body)));
}

// Handles only plain declarations. An array whose shape is unknown is still checked, but in bytes.
void Rewrite::add_shared_shapes(std::size_t keyword) {
  const Tokens tokens = tokens_.all();
  std::string shapes;
  std::size_t at = keyword;
  for (; at + 1 < tokens.size() && tokens[at] != ";"; ++at) {
    if (contains("{}=", tokens[at].text)) return;
    if (contains("([<", tokens[at].text)) {
      at = closing(tokens, at);
    } else if (tokens[at].is_word() && tokens[at + 1] == "[") {
      shapes += fmt::format(
          " [[gnu::used, gnu::retain]] static constexpr auto gemmlab_shape_of_{0} = "
          "::gemmlab::cpu::kShapeOf<decltype({0})>;",
          tokens[at].text);
    }
  }
  if (at < tokens.size() && tokens[at] == ";" && !edited_[at]) append(at, shapes);
}

std::string Rewrite::result() const {
  std::string text;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < edited_.size(); ++at) {
    const std::optional<std::string>& edit = edited_[at];
    if (!edit) continue;
    const Token& token = tokens_.all()[at];
    text.append(text_, copied, tokens_.offset_of(token) - copied).append(*edit);
    copied = tokens_.offset_of(token) + token.text.size();
  }
  return text.append(text_, copied);
}

}  // namespace gemmlab
