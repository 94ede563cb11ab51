// Cuts a source into its declarations, and reads the names in them. The preprocessor has dealt with
// macros and headers before this, and the compiler deals with types after it.
#pragma once

#include <map>

#include "compile/tokens.hpp"

namespace gemmlab {

// A parameter of a function or of a template.
struct Parameter {
  std::string name;         // empty if it has none
  std::string declaration;  // without its default
  std::string default_value = {};

  // An array counts as a pointer. A pointer behind an alias does not.
  [[nodiscard]] bool is_pointer() const {
    return declaration.find_first_of("*[") != std::string::npos;
  }
};

// "const float* a, int n"
std::string listed_declarations(const std::vector<Parameter>& parameters, bool with_defaults);

// A declaration at namespace scope.
struct Declaration {
  enum class Kind : std::uint8_t {
    kFunction,
    kPrototype,
    kInstantiation,  // template void f<float>(...);
    kType,
    kOther
  };

  Kind kind = Kind::kOther;
  Strings names;       // none for an operator, an assertion or a using-directive
  Strings namespaces;  // from the outermost. An unnamed one is empty
  Words words;         // those that it uses
  // For each of those, what stands before it: `a` for a::word, or nothing.
  std::map<std::string, Words> qualifiers;
  std::string file;
  int line = 0, last_line = 0;
  std::size_t first_token = 0, end_token = 0;

  std::vector<Declaration> members;  // of a class that is no template

  // The other members are for functions, prototypes and instantiations.
  std::vector<Parameter> parameters, template_parameters;
  std::string instance;  // the <float> of an instantiation or a specialisation
  std::string launch_bounds;
  std::string body;
  int body_line = 0;
  bool is_kernel = false, runs_on_host = true;
  std::string owner;  // the class of a member
  bool is_static = false, is_public = true;
  // This is false for a macro call with a body, such as PYBIND11_MODULE(name, m) { ... }.
  bool has_return_type = false;

  [[nodiscard]] std::string name() const { return names.empty() ? "" : names.front(); }
  [[nodiscard]] std::string qualified_name() const;
  [[nodiscard]] bool is_function() const { return kind == Kind::kFunction; }
  [[nodiscard]] bool is_template() const { return !template_parameters.empty(); }
  // Identifies the declaration both before and after preprocessing.
  [[nodiscard]] std::string id() const;
  // "run(const float* a, int n)"
  [[nodiscard]] std::string heading() const;
};

std::vector<Declaration> declarations_in(Tokens tokens);

}  // namespace gemmlab
