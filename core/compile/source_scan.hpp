// Just enough reading of C++ to find a file's functions. The compiler does the rest.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace gemmlab {

inline constexpr std::size_t kNone = std::string::npos;

struct Function {
  std::string name;
  std::string parameters;                    // on one line, without default values
  std::string comment;                       // the comments between it and the code before it
  std::size_t begin = 0, body = 0, end = 0;  // its first character, its {, and past its }
  int line = 0;
  bool is_kernel = false, is_template = false;
};

// The same text with comments and the insides of literals blanked, so that offsets carry over.
std::string code_only(const std::string& source);
// The functions that are defined at namespace scope.
std::vector<Function> scan_functions(const std::string& source);
std::set<std::string> identifiers_in(std::string_view code);

bool is_word_character(char letter);
// The offset of the bracket that closes the one at `open`, or npos.
std::size_t matching_bracket(const std::string& code, std::size_t open);
// Turns [begin, end) into spaces, keeping its line ends.
void blank_out(std::string& text, std::size_t begin, std::size_t end);

}  // namespace gemmlab
