#include "compile/assembly.hpp"

#include "support/assembly_dialect.hpp"

namespace gemmlab {

std::optional<AsmStatement> AsmStatement::at(Tokens tokens, std::size_t keyword) {
  if (tokens[keyword] != "asm" && tokens[keyword] != "__asm" && tokens[keyword] != "__asm__")
    return {};
  AsmStatement found;
  found.open = keyword + 1;
  while (found.open < tokens.size() && tokens[found.open].is_word() && tokens[found.open] != "goto")
    ++found.open;
  if (found.open == tokens.size() || tokens[found.open] != "(") return {};
  found.close = closing(tokens, found.open);
  std::size_t& at = found.end_of_text = found.open + 1;
  for (; at < found.close && tokens[at] != ":" && tokens[at] != "::"; ++at) {
    const std::string_view piece = tokens[at].text;
    const std::size_t margin = tokens[at - 1] == "R" ? 2 : 1;
    if (piece.starts_with('"') && piece.size() >= 2 * margin)
      found.text += piece.substr(margin, piece.size() - 2 * margin);
  }
  found.text = trimmed(replaced(replaced(std::move(found.text), "\\n", " "), "\\t", " "));
  return found;
}

// PTX's statements end in semicolons, and nearly all its opcodes have dots.
bool AsmStatement::is_for_gpu() const {
  return is_amd_assembly(text) || text.starts_with("{") || text.starts_with("exit;") ||
         text.starts_with("trap;") || (contains(text, ";") && contains(text, "."));
}

}  // namespace gemmlab
