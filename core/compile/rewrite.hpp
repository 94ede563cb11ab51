// Changes to a user's source. All of them keep every line at its line number.
#pragma once

#include "compile/assembly.hpp"

namespace gemmlab {

class Rewrite {
 public:
  // It touches only the parts of `text` that are from a `wanted` file.
  Rewrite(std::string text, const std::string& file,
          const std::function<bool(const std::string&)>& wanted = {})
      : text_(std::move(text)), tokens_(text_, file, wanted), edited_(tokens_.all().size()) {}

  // Blanks the declarations with these ids.
  void leave_out(const Words& ids);
  // Replaces `<<< >>>`, `extern __shared__` and ext_vector_type, which g++ does not accept. The
  // text must be the preprocessor's output.
  void adapt_to_host();
  // Makes calls of a GPU's inline assembly, and of __cluster_dims__. See
  // gemmlab/compat/cpu/assembly.hpp.
  void adapt_gpu_code();

  // Adds what the access checks need to know: each kernel's launch bounds, and the shape of each
  // shared array. See gemmlab/compat/cpu/watched.hpp.
  void adapt_to_watching();

  [[nodiscard]] std::string result() const;

 private:
  void replace(std::size_t first, std::size_t end, std::string text);
  void append(std::size_t at, const std::string& text);
  void adapt_launch(std::size_t open);
  void adapt_dynamic_shared(std::size_t keyword);
  void adapt_alignment(std::size_t keyword);
  void adapt_vector_type(std::size_t attribute);
  void adapt_assembly(std::size_t keyword, const AsmStatement& statement);
  void define_intrinsic(std::size_t keyword, const AsmStatement& label);
  void call_first(std::size_t marker, const char* function);
  void add_shared_shapes(std::size_t keyword);

  std::string text_;
  TokenList tokens_;
  std::vector<std::optional<std::string>> edited_;  // for each token
};

}  // namespace gemmlab
