// Finds the parts of an asm statement in C++.
#pragma once

#include "compile/tokens.hpp"

namespace gemmlab {

struct AsmStatement {
  // `keyword` is the place of a token. It is empty unless a statement, or a declaration's label,
  // starts there.
  static std::optional<AsmStatement> at(Tokens tokens, std::size_t keyword);

  // Whether it is PTX or AMD's assembly, and not the host's.
  [[nodiscard]] bool is_for_gpu() const;

  std::size_t open = 0, close = 0;  // its brackets
  std::size_t end_of_text = 0;
  std::string text;  // without the quotes, and with a space for each escape
};

}  // namespace gemmlab
